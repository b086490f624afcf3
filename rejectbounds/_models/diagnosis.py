"""The names by which the `study` command tells a diagnostic test."""

from .._certify.keywords import asks_for_test, claims_of_test

OWN_CLAIMS = claims_of_test()

__all__ = ["OWN_CLAIMS", "asks_for_test"]
