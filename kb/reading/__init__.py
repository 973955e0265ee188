"""A batch, its results and their formats."""
