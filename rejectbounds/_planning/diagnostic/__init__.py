"""The patients that a study of a diagnostic test needs."""
