"""What ``estimate`` and ``plan`` return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """An estimate of a count. Only those of edges and triangles have an error bar."""

    value: float
    stderr: float | None
    interval: tuple[float, float] | None
    p: float | None
    """The chance of hiding, as given or estimated; None if each vertex has its own."""
    queries: int
    """How many vertices were queried."""


@dataclass(frozen=True)
class Plan:
    """What it takes to meet a guarantee. Fields that depend on the graph are None if none was given."""

    samples_bound: int
    """Samples that are enough for the plain estimate on any graph, by the thesis's bound."""
    queries_bound: int
    """The thesis's 1 / (ε² δ): an order of growth. For triangles its ε is relative to the wedges."""
    samples: int | None = None
    """Samples that are enough for the plain estimate on this graph, by Chebyshev's inequality."""
    queries: int | None = None
    """Queries that are enough for ``thesis`` with two samples, in the same way; None if no number is."""
    samples_to_recover: int | None = None
    """Samples whose union is the whole graph, but for a chance of δ."""
