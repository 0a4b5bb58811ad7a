"""The problems of the outliers family."""
