"""The asv benchmarks that run on each push. As a program, it prints them as a pattern for ``--bench``."""

from twinbench.benchmarks.catalogue import benchmarks
from twinbench.benchmarks.history.trials import Trial


def pattern() -> str:
    """All of the main benchmarks' quick workloads, and one time for each other benchmark of a problem."""
    names = []
    for benchmark in filter(lambda each: each.problem.properties, benchmarks()):
        quick = [
            Trial(benchmark, benchmark.contenders[0], each) for each in benchmark.workloads if each.quick
        ]
        if benchmark.main:
            names += [rf"{trial.name}\." for trial in quick]
        else:
            one = [trial for trial in quick if trial.workload.large][:1] or quick[-1:]
            names += [rf"{trial.name}\.time" for trial in one]
    return rf"^twins\.({'|'.join(names)})"


if __name__ == "__main__":
    print(pattern())
