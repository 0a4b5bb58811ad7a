"""The problems on continuous data, which linear-Gaussian networks model."""
