"""The order of the steps in ``estimate``. The twin does the arithmetic of each.

Queries cost the user something, so all that can be refused is refused before the first one is made.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.graphs import model_checks
from twinbench.core.graphs.crawl import Crawl, assemble
from twinbench.core.graphs.labels import Edges, Labels, vertex_labels
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import WITH_VARIANCE, Pattern
from twinbench.core.graphs.probabilities import Probability, checked_p, is_per_vertex, p_by_vertex
from twinbench.core.graphs.results import Estimate
from twinbench.core.graphs.shares import shared_integers
from twinbench.core.graphs.twin import Observations, Twin
from twinbench.core.ranks import Ranks

Query = Callable[[Any], Any]

_P_MARGIN_STDERRS = 7
"""An estimated p is lowered by this many standard errors before samples are tested for independence, so that
its own error cannot get honest samples refused."""


@dataclass(frozen=True)
class CollectiveQuery:
    """A query that all ranks answer together, each with the whole answer, because they share the graph."""

    function: Query

    def __call__(self, vertex: Any) -> Any:
        return self.function(vertex)


@dataclass(frozen=True)
class Estimator:
    """A method, set up for one pattern."""

    twin: Twin
    pattern: Pattern
    method: Method
    level: float | None
    ranks: Ranks

    def __call__(
        self, samples: list[Edges], hidden: list[Labels] | None, p: Probability | None, query: Query | None
    ) -> Estimate:
        twin, pattern, method, ranks = self.twin, self.pattern, self.method, self.ranks
        level = self.level if pattern.name in WITH_VARIANCE else None
        p_is_given = p is not None
        with ranks.checking():
            one_p = None if p is None or is_per_vertex(p) else checked_p(p)
        ranks.agree(p="one for each vertex" if p_is_given and one_p is None else one_p)
        is_plain = method.name in ("plain", "auto") and not method.budget
        needs_only_a_count = p_is_given and is_plain and hidden is None and level is None
        if needs_only_a_count and one_p is not None and len(samples) == 1:
            value = twin.plain_estimate(shared_integers(samples[0], ranks, twin), pattern, one_p, ranks)
            return Estimate(value, None, None, one_p, 0)

        crawl, p_stderr = assemble(samples, hidden, {}, twin, ranks), 0.0
        if p is None:
            p, p_stderr = self._estimate_p(crawl)
            one_p = p
        each_p = p_by_vertex(p, crawl.labels, ranks)
        model_checks.check_independent(crawl, np.maximum(each_p - _P_MARGIN_STDERRS * p_stderr, 0))
        if p_is_given:
            model_checks.check_hidden(crawl, each_p)
            model_checks.check_overlap(crawl, each_p)
        if needs_only_a_count and one_p is not None:
            value = twin.plain_estimate(crawl.graph.edges, pattern, one_p ** len(samples), ranks)
            return Estimate(value, None, None, one_p, 0)

        answers, known = self._ask(crawl, each_p, query)
        if answers:
            crawl = assemble(samples, hidden, answers, twin, ranks)
            each_p = p_by_vertex(p, crawl.labels, ranks)
            crawl.check_answers_against(each_p)
        queried = crawl.vertex_mask(vertex_labels("query", list(answers)))
        observed = Observations(crawl.halves(each_p), list(map(crawl.vertex_mask, known)), queried)

        value = twin.estimate(observed, pattern, method)
        if level is None:
            return Estimate(value, None, None, one_p, len(answers))
        error_from_p = 0.0
        if p_stderr:
            at_lower_p = observed._replace(halves=crawl.halves(np.maximum(each_p - p_stderr, 0)))
            error_from_p = twin.estimate(at_lower_p, pattern, method) - value
        stderr, interval = twin.error_bar(observed, pattern, method, value, error_from_p, level)
        return Estimate(value, stderr, interval, one_p, len(answers))

    def _estimate_p(self, crawl: Crawl) -> tuple[float, float]:
        if crawl.hidden is None and len(crawl.seen) < 2:
            self.ranks.refuse(ValueError("p=None needs hidden, or two samples to compare"))
        p, stderr = self.twin.estimate_p(crawl)
        if not p < 1:
            self.ranks.refuse(
                ValueError("p cannot be estimated: no vertex shows, or the samples have no edge in common")
            )
        return p, stderr

    def _ask(
        self, crawl: Crawl, p: Floats, query: Query | None
    ) -> tuple[dict[Hashable, Labels], list[Labels]]:
        """Let the twin make its queries. Return the answers, and the vertices that are known to each fold.

        Rank 0 keeps the answers. The others need only the degrees, and their share of each answer is empty.
        """
        answers: dict[Hashable, Labels] = {}
        degrees: dict[Hashable, int] = {}

        def ask(label: Hashable) -> int:
            assert query is not None, "a method has a budget only if there is a query"
            answer = vertex_labels(f"query({label!r})", query(label))
            if self.ranks.rank == 0:
                answers[label] = answer
            return len(set(answer.tolist()) - {label})

        def query_degree(vertex: int) -> int:
            label = crawl.labels.item(vertex)
            if label not in answers:
                answers[label], asking = np.empty(0, np.int64), partial(ask, label)
                degrees[label] = asking() if is_collective else self.ranks.on_first(asking)
            return degrees[label]

        is_collective = isinstance(query, CollectiveQuery)
        known = self.twin.spend_queries(crawl.halves(p), self.pattern, self.method, query_degree)
        return answers, [crawl.labels[vertices] for vertices in known]
