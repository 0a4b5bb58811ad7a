"""The problems of the graph family, their properties, and contenders that are known to be wrong."""
