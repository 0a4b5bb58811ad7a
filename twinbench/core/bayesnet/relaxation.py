"""The constants that define ``blanket-lm``. Both twins read them."""

MOST_WEIGHTS = 8
"""The most arcs into one child that get a weight. The extension needs the score of every subset of them."""

LEAST_FIRST_WEIGHT, FIRST_WEIGHTS_SPREAD = 0.2, 0.1
"""The weights start near 1/4. They differ, since a score cannot tell a lone arc from its reverse."""

WEIGHTS_STREAM = 2**32
"""The number of the random step that draws them. Restarts count from 0, and never reach it."""

LONGEST_CYCLE = 6
"""The penalty is Σ tr(W^k) / k for k up to this. Rounding breaks any longer cycle."""

LAST_PRICE_PER_ROW = 10.0
"""The penalty's price rises geometrically from 1 nat to this times the rows, more than any arc gains."""

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1.0, 0.25, 16.0
"""At the least, a weight can cross its whole range in one step. At the most, it still follows the price."""

DAMPING_FALL, DAMPING_RISE = 0.5, 4.0
"""What the damping is multiplied by after a step that is kept, and after one that is not."""

WEIGHT_DIGITS = 6
"""The final weights are rounded to this many digits, so that rounding errors decide no tie."""

LEAST_FALL = 1e-9
"""A step is kept if it lowers the sum of squares by this share, which rounding errors cannot."""
