"""The distribution of a model's outcome, for every draw and every row, old or new."""
