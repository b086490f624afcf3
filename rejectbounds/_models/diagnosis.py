"""The names by which the `study` command tells a diagnostic test."""

from .._certify.keywords import TEST_CLAIMS as OWN_CLAIMS
from .._certify.keywords import asks_for_test

__all__ = ["OWN_CLAIMS", "asks_for_test"]
