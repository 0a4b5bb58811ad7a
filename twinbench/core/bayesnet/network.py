"""A Bayesian network with its probabilities."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet import bif
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.dags import adjacency_of, causal_order
from twinbench.core.bayesnet.results import Structure
from twinbench.core.bayesnet.table import Names, matching_places, refuse_repeats

MOST_CELLS = 2**24
"""The largest table of probabilities that `fit` or exact inference builds: 128 MB."""

ROUNDED_SUM = 0.02
"""Published tables give two digits, so a row may miss 1 by this much, and is then rescaled."""

EXACT_SUM = 1e-12
"""A row this close to 1 is kept as it is, so that saving and loading change no bit."""


class Model(NamedTuple):
    """A network as the twins see it: no names."""

    parents: Parents
    tables: tuple[Floats, ...]
    """``[configurations, states]`` for each variable. The last parent changes fastest."""

    @property
    def states(self) -> Ints:
        return np.array([table.shape[1] for table in self.tables])

    def factor(self, variable: int) -> Floats:
        """A variable's table, with an axis for each parent and then its own."""
        family = (*self.parents[variable], variable)
        return self.tables[variable].reshape([self.tables[member].shape[1] for member in family])


Sampler = Callable[[Model, int, int], NDArray[np.int32]]


@dataclass(frozen=True, eq=False, repr=False)
class Network(Structure):
    """A DAG, and the distribution of each variable given its parents."""

    names: Names
    labels: tuple[tuple[Hashable, ...], ...]
    """The name of each state of each variable."""
    model: Model
    sampler: Sampler = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<Network of {len(self.names)} variables and {sum(map(len, self.model.parents))} arcs>"

    @cached_property
    def adjacency(self) -> Bools:  # type: ignore[override]
        """``[a, b]`` means a → b."""
        return adjacency_of(self.model.parents)

    def flat(self) -> Arcs:
        return Arcs.into(self.model.parents)

    @property
    def states(self) -> Ints:
        """The number of states of each variable."""
        return self.model.states

    def sample(self, rows: int, seed: int = 0) -> Any:
        """Independent rows, as a DataFrame of categoricals. A longer sample begins with the shorter one."""
        codes = self.sampler(self.model, arguments.integer("rows", rows), arguments.seed(seed))
        return as_frame(codes, self.names, self.labels)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a BIF file, gzipped if its name ends in ``.gz``. Names and states become text."""
        bif.write(path, bif.Contents(self.names, self.labels, *self.model))

    def to_pgmpy(self) -> Any:
        """The same network as a pgmpy ``DiscreteBayesianNetwork``."""
        from pgmpy.factors.discrete import TabularCPD

        model, states = super().to_pgmpy(), self.states.tolist()
        for child, (parents, table) in enumerate(zip(*self.model, strict=True)):
            cpd = TabularCPD(
                self.names[child],
                states[child],
                table.T.copy(),
                evidence=[self.names[parent] for parent in parents],
                evidence_card=[states[parent] for parent in parents],
                state_names={self.names[each]: list(self.labels[each]) for each in (child, *parents)},
            )
            model.add_cpds(cpd)
        return model

    def arranged(self, names: Names, labels: Sequence[Sequence[Hashable]], what: str) -> Model:
        """The model with its variables and states in the order of `names` and `labels`."""
        if names == self.names and tuple(labels) == self.labels:
            return self.model
        old = matching_places(self.names, names, what)
        new = {variable: place for place, variable in enumerate(old)}
        orders = {}
        for variable, name, wanted in zip(old, names, labels, strict=True):
            own = self.labels[variable]
            if set(own) != set(wanted):
                raise ValueError(
                    f"{what} must have the same states, but {name!r} has {list(wanted)} and {own}"
                )
            orders[variable] = [own.index(label) for label in wanted]
        parents, tables = [], []
        for variable in old:
            family = (*self.model.parents[variable], variable)
            factor = self.model.factor(variable)[np.ix_(*(orders[member] for member in family))]
            parents.append(tuple(new[parent] for parent in family[:-1]))
            tables.append(np.ascontiguousarray(factor).reshape(-1, factor.shape[-1]))
        return Model(tuple(parents), tuple(tables))


def as_frame(codes: np.ndarray, names: Names, labels: Sequence[Sequence[Hashable]]) -> Any:
    """`codes`, ``[variables, rows]``, as a DataFrame of categoricals."""
    import pandas as pd

    dtypes, columns = dict[Hashable, Any](), {}
    for name, own, column in zip(names, labels, codes, strict=True):
        key = tuple(own), tuple(map(type, own))  # 1 and True are equal, and yet other labels.
        if key not in dtypes:
            dtypes[key] = pd.CategoricalDtype(list(own))
        columns[name] = pd.Categorical.from_codes(column, dtype=dtypes[key], validate=False)
    return pd.DataFrame(columns, copy=False)


def checked_network(contents: bif.Contents, sampler: Sampler) -> Network:
    """A network from outside, once it is known to be acyclic and its rows to be distributions."""
    names, labels, parents, tables = contents
    causal_order(parents, names, "the network")
    scaled = []
    for name, own, family, table in zip(names, labels, parents, tables, strict=True):
        refuse_repeats(own, f"the states of {name!r}")
        shape = (math.prod(len(labels[parent]) for parent in family), len(own))
        if table.shape != shape:
            raise ValueError(f"the table of {name!r} has the shape {table.shape}, where {shape} is expected")
        sums = table.sum(axis=1, keepdims=True)
        if not (table.min() >= 0 and abs(sums - 1).max() <= EXACT_SUM):
            for row in table[~((table >= 0) & (abs(sums - 1) <= ROUNDED_SUM)).all(axis=1)]:
                raise ValueError(
                    f"the probabilities of {name!r} must be at least 0 and sum to 1, unlike {row}"
                )
            table = table / np.where(abs(sums - 1) > EXACT_SUM, sums, 1)
        scaled.append(np.ascontiguousarray(table))
    return Network(names, labels, Model(parents, tuple(scaled)), sampler=sampler)


def pgmpy_contents(model: Any) -> bif.Contents:
    """The variables and tables of a pgmpy ``DiscreteBayesianNetwork``."""
    names = tuple(model.nodes)
    cpds = {cpd.variable: cpd for cpd in model.get_cpds()}
    for name in set(names) - set(cpds):
        raise ValueError(f"the pgmpy model has no probabilities for {name!r}: fit() estimates them")
    model.check_model()
    index_of = {name: index for index, name in enumerate(names)}
    return bif.Contents(
        names,
        tuple(tuple(cpds[name].state_names[name]) for name in names),
        tuple(tuple(map(index_of.__getitem__, cpds[name].variables[1:])) for name in names),
        tuple(np.array(cpds[name].get_values(), np.float64).T for name in names),
    )
