"""Counts the tables of independent continuous columns in which ``auto`` finds an arc.

    python -m twinbench.benchmarks.bayesnet.gaussian.false_arcs

A study draws only from networks, whose noise is normal. This also tries skewed and heavy-tailed columns.
"""

import argparse
from collections.abc import Sequence

import numpy as np

from twinbench import bayesnet

LAWS = ("normal", "uniform", "exponential", "lognormal", "standard_cauchy")
"""As NumPy's generators name them."""


def samples_with_arcs(law: str, variables: int, rows: int, samples: int) -> int:
    """In how many of `samples` tables an arc is found."""
    generator = np.random.default_rng([LAWS.index(law), variables, rows])
    tables = (getattr(generator, law)(size=(rows, variables)) for _ in range(samples))
    return sum(bool(bayesnet.learn(table).adjacency.any()) for table in tables)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Count the tables of noise in which auto finds an arc.")
    parser.add_argument("--laws", nargs="+", choices=LAWS, default=LAWS)
    parser.add_argument("--variables", nargs="+", type=int, default=[2, 10, 100])
    parser.add_argument("--rows", nargs="+", type=int, default=[4, 10, 30, 100, 1000])
    parser.add_argument("--samples", type=int, default=200)
    options = parser.parse_args(arguments)
    print(f"Tables with an arc, of {options.samples}")
    print(f"{'':16}{'variables':>10}", *(f"{f'{rows} rows':>13}" for rows in options.rows))
    for law in options.laws:
        for variables in options.variables:
            counts = (samples_with_arcs(law, variables, rows, options.samples) for rows in options.rows)
            print(f"{law:16}{variables:10}", *(f"{count:13}" for count in counts), flush=True)


if __name__ == "__main__":
    main()
