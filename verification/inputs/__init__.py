"""Generators of points, tables, measurements, DAGs and graphs, which the gate searches for a failing input.

A generator draws each size independently, aims at thresholds, and composes a base shape with a random subset
of changes (swarm testing). `Inputs.then` adds a problem's further arguments.
"""

from twinbench.verification.inputs.draw import Draw, Recipe
from twinbench.verification.inputs.generator import Inputs, Size
from twinbench.verification.inputs.random_dags import dags
from twinbench.verification.inputs.random_graphs import graphs
from twinbench.verification.inputs.random_measurements import measurements
from twinbench.verification.inputs.random_points import points
from twinbench.verification.inputs.random_tables import tables

__all__ = ["Draw", "Inputs", "Recipe", "Size", "dags", "graphs", "measurements", "points", "tables"]
