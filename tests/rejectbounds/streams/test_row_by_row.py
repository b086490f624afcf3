import numpy as np

import rejectbounds as rb


def test_a_look_after_any_row_shows_what_one_batch_up_to_it_would():
    rng = np.random.default_rng(0)
    score = rng.random(3000)
    certificate = rb.certify(scores=score, correct=rng.random(3000) < score**0.2, max_error=0.08)
    new, correct = rng.random(200) ** 4, rng.random(200) < 0.4
    monitor = rb.Monitor(certificate)
    for n in range(1, 201):
        monitor.update(scores=new[n - 1 : n], correct=correct[n - 1 : n])
        whole = rb.Monitor(certificate).update(scores=new[:n], correct=correct[:n])
        assert (monitor.shares, monitor.claims) == (whole.shares, whole.claims)
        assert monitor.trace == whole.trace
    assert monitor.alarm and monitor.warning
