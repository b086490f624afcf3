import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from rejectbounds._core.dealer import Lottery

TABLE = np.random.default_rng(0).integers(3, size=(40, 4)) / 3


def order(*data, rng=0):
    return Lottery(rng, *data).dealer().deal().tolist()


def test_every_row_is_dealt_once():
    dealer = Lottery(0, TABLE).dealer()
    hands = [dealer.deal(7), dealer.deal(0), dealer.deal(13), dealer.deal(), dealer.deal()]
    assert [len(hand) for hand in hands] == [7, 0, 13, 20, 0]
    assert sorted(np.concatenate(hands)) == list(range(40))


@pytest.mark.parametrize(
    "container",
    [np.copy, np.float32, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, sparse.csc_array],
)
def test_the_same_numbers_get_the_same_order(container):
    assert order(container(TABLE)) == order(TABLE)


def test_another_seed_cell_or_order_of_rows_gives_another_order():
    changed = TABLE.copy()
    changed[-1, -1] += 0.001
    orders = [order(TABLE), order(TABLE, rng=1), order(changed), order(TABLE[::-1])]
    orders += [order(TABLE, rng=None), order(TABLE, rng=None)]
    orders += [order(["a", "b"] * 20), order(["b", "a"] * 20)]
    assert len(set(map(tuple, orders))) == len(orders)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_over_samples_of_indicators_every_position_is_drawn_alike(container):
    rng = np.random.default_rng(0)
    samples = [np.eye(5)[rng.integers(5, size=40)] for _ in range(400)]
    firsts = [order(container(sample))[0] for sample in samples]
    assert stats.chisquare(np.bincount(firsts, minlength=40)).pvalue > 0.001


def test_equal_dates_get_the_same_order_whether_or_not_they_are_one_object():
    days = [datetime.date(2020, 1, 1 + i % 3) for i in range(40)]
    shared = [days[i % 3] for i in range(40)]
    assert order(pd.DataFrame({"day": days})) == order(pd.DataFrame({"day": shared}))


@pytest.mark.parametrize("n_values", [1, 3, 10, 30, 1000])
@pytest.mark.parametrize("n", [10, 40, 300])
def test_the_rows_seed_the_split_only_if_no_population_makes_them_likely(n, n_values):
    values = np.sort(np.random.default_rng(n).integers(n_values, size=n))
    counts = np.unique(values, return_counts=True)[1]
    most_likely = stats.multinomial(n, counts / n).pmf(counts)
    lottery = Lottery("auto", values)
    lottery.dealer()
    if lottery.fresh_seed is None:
        assert (n + 1) * most_likely <= 1e-10
    else:
        assert (n + 1) * most_likely > 1e-13
