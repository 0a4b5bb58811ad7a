"""The races of the outliers family."""
