"""Studies: the measures of several contenders over a grid of truths, sizes and seeds."""
