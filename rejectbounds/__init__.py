"""Risk guarantees for classifiers that may refuse to answer."""
