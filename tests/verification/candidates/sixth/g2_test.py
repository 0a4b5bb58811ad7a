import math

import numpy as np
from _sixth_tables import chi2_tail, g2_cells, g2_dof, g2_statistic
from scipy.special import ndtr


def right_sparse_cells(data, states, x, y, given):
    """Sum G² without cancellation over the cells that occur, and count the degrees exactly."""
    statistic, dof = g2_statistic(*g2_cells(data, x, y, given)), g2_dof(states, x, y, given)
    return statistic, dof, chi2_tail(statistic, dof)


def wrong_normal_tail_at_many_degrees(data, states, x, y, given):
    """Past 2000 degrees the p-value is Wilson and Hilferty's, which is not good to six digits in the tail."""
    statistic, dof = g2_statistic(*g2_cells(data, x, y, given)), g2_dof(states, x, y, given)
    if not 2000 < dof < 10**15:
        return statistic, dof, chi2_tail(statistic, dof)
    variance = 2 / (9 * dof)
    return statistic, dof, float(ndtr((1 - variance - (statistic / dof) ** (1 / 3)) / math.sqrt(variance)))


def wrong_narrow_margins(data, states, x, y, given):
    """Margins are uint32, so their product wraps once a stratum has two margins of about 65536 rows."""
    count, of_x, of_y, size, stratum = g2_cells(data, x, y, given)
    with np.errstate(all="ignore"):
        statistic = g2_statistic(count, of_x.astype(np.uint32), of_y.astype(np.uint32), size, stratum)
    dof = g2_dof(states, x, y, given)
    return statistic, dof, chi2_tail(statistic, dof)


def wrong_skips_strata_of_two(data, states, x, y, given):
    """With over 1024 strata, those of two rows are skipped with those of one, though they can add to G²."""
    cells = g2_cells(data, x, y, given)
    size, stratum = cells[3:]
    if stratum.max() >= 1024:
        cells = [column[size > 2] for column in cells]
    statistic, dof = g2_statistic(*cells), g2_dof(states, x, y, given)
    return statistic, dof, chi2_tail(statistic, dof)
