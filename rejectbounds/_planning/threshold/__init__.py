"""Plans for a classifier with a reject threshold."""
