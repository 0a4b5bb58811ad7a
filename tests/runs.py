"""Results made up for tests of what reads them."""

from twinbench.benchmarks.provenance import Machine
from twinbench.benchmarks.results import FORMAT, Comparison, Results, Timing
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Check, Verdict


def run(seconds=(0.010, 0.011, 0.012), name="ours", started="2027-01-01T00:00:00+00:00", yardstick=1.0):
    """A finished run in which `name` is a contender, a workload, a property's words and a measure."""
    timings = [
        Timing(name, Role.TUNED, seconds=list(seconds), quality={name: 1.0}),
        Timing("peer", Role.PEER, seconds=[0.21, 0.22, 0.23], quality={name: 2.0}),
    ]
    comparison = Comparison(
        "graphs", "total", "adding", "Add up.", True, name, name, "Ones", 0, True, 5.0, "9 values", "abc"
    )
    comparison.timings, comparison.yardstick, comparison.finished = timings, [yardstick], True
    verdict = Verdict("graphs", "total", name, Role.TUNED, checks=[Check("it_adds", name, tried=7)])
    machine = Machine("A processor", 2, 8, "Linux x86_64", "openblas")
    return Results(
        FORMAT, started, {"command": "run"}, "c0ffee", "", machine, 2, {}, [verdict], [comparison], True
    )
