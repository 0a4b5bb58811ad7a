"""The theorems of the thesis on graphs whose vertices hide, put to trial."""
