import numpy as np


def unit_columns(columns):
    centred = columns - columns.mean(axis=0)
    centred -= centred.mean(axis=0)
    norms = np.sqrt((centred**2).sum(axis=0))
    return centred / norms, norms


def correlations_of(columns):
    unit = unit_columns(columns)[0]
    return unit.T @ unit
