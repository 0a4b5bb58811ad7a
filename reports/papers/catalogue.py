"""Each family's paper, and the running of its experiments."""

from collections.abc import Callable

from twinbench.benchmarks.results import Results
from twinbench.core.progress import Tell
from twinbench.reports.papers import bayesnet
from twinbench.reports.papers.experiment import Paper, Request
from twinbench.reports.papers.graphs import bias, queries, recovery, samples
from twinbench.reports.papers.outliers import nodes, seeds, settings, speedup, squared

PAPERS = {
    "outliers": Paper(
        "A thesis on the lazy distributed solving-set algorithm, with experiments on the Blue Gene/Q FERMI.",
        (nodes.EXPERIMENT, seeds.EXPERIMENT, settings.EXPERIMENT, squared.EXPERIMENT, speedup.EXPERIMENT),
    ),
    "bayesnet": Paper(
        "Polukhin (2022), on the equivalence of Bayesian networks under Bayes–Dirichlet scores.",
        (bayesnet.NETWORKS, bayesnet.LEARNERS),
    ),
    "graphs": Paper(
        "Pittas (2019), on estimating graph parameters from noisy samples and queries. It has theorems and "
        "no experiments, so its bounds stand for published figures.",
        (recovery.EXPERIMENT, samples.EXPERIMENT, queries.ERROR, queries.NEEDED, bias.MEANS, bias.SHORTCUT),
    ),
}


def asked_for(results: Results) -> dict[str, Paper]:
    """The papers of a run, by family."""
    return {name: paper for name, paper in PAPERS.items() if results.request.get("family", name) == name}


def packages() -> set[str]:
    """The distributions that some experiment needs."""
    return {name for paper in PAPERS.values() for each in paper.experiments for name in each.packages}


def measure(request: Request, results: Results, save: Callable[[], None], tell: Tell) -> None:
    """Take the steps that `results` lacks, and `save` after each."""
    papers = asked_for(results).values()
    steps = [step for paper in papers for each in paper.experiments for step in each.named_steps(request)]
    for done, step in enumerate(steps):
        if step.name not in results.readings:
            tell(step.name, done, len(steps))
            results.readings[step.name] = list(step.measure())
            save()
