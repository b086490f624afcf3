"""The published VC bounds, and the split and sample size that follow from them."""
