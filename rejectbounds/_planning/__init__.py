"""The size and the power of a study."""
