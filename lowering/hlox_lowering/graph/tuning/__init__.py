"""The passes that only make a program faster. None of them runs with `optimize=False`."""
