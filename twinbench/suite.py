"""All that a suite imports, whether it is one of our families or a file of your own.

A suite is a module. Commands find each `Problem`, `Benchmark`, `Study` and `Addition` that it assigns
to a name.
"""

from twinbench.benchmarks.benchmark import Benchmark, Judge, Measure, Scaling, Task, Workload
from twinbench.benchmarks.catalogue import Addition
from twinbench.benchmarks.declaring import Problem, peer
from twinbench.benchmarks.history.asv_benchmarks import asv_benchmarks
from twinbench.benchmarks.studies.declaring import Axis, Study
from twinbench.verification import inputs
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.problem import Input, Property

__all__ = [
    "Addition", "Axis", "Benchmark", "Input", "Judge", "Measure", "Problem", "Property", "Scaling", "Study",
    "Task", "Workload", "asv_benchmarks", "expect", "expect_close", "expect_equal", "inputs", "peer",
]  # fmt: skip
