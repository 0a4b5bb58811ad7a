import math

import numpy as np
from _fifth_tables import as_table, g2_cells, g2_result, g2_statistic
from scipy.special import ndtr


def right_sparse_deviance(data, states, x, y, given):
    """Sums deviances over the cells that occur, with exact degrees of freedom and the upper chi² tail."""
    return g2_result(g2_statistic(*g2_cells(as_table(data), x, y, given)), states, x, y, given)


def wrong_normal_tail_for_many_degrees(data, states, x, y, given):
    """Past 1000 degrees of freedom it uses the Wilson-Hilferty tail, which is not right to 6 digits."""
    statistic = g2_statistic(*g2_cells(as_table(data), x, y, given))
    _, dof, p_value = g2_result(statistic, states, x, y, given)
    if 1000 < dof < 2**63:
        variance = 2 / (9 * dof)
        p_value = float(ndtr((1 - variance - (statistic / dof) ** (1 / 3)) / math.sqrt(variance)))
    return statistic, dof, p_value


def wrong_margins_in_32_bits(data, states, x, y, given):
    """It multiplies the two margins of a cell in 32 bits, which wraps once both are near 65536."""
    counts, by_x, by_y, size, stratum = g2_cells(as_table(data), x, y, given)
    statistic = g2_statistic(counts, by_x.astype(np.uint32), by_y.astype(np.uint32), size, stratum)
    return g2_result(statistic, states, x, y, given)


def wrong_nearly_independent_shortcut(data, states, x, y, given):
    """It returns a statistic of 0 when every count is within 0.1% of its expectation."""
    cells = g2_cells(as_table(data), x, y, given)
    counts, by_x, by_y, size, _ = cells
    flat = np.allclose(counts, by_x * by_y / size, rtol=1e-3)
    return g2_result(0.0 if flat else g2_statistic(*cells), states, x, y, given)
