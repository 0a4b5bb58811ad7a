"""The experiments of the thesis on distributed solving sets."""
