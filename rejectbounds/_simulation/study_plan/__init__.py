"""The rows that one study needs to train a model and to certify it."""
