"""Print what each command costs on a small input and on one ten times as large.

Run ``python -m tests.measure_commands [WORD...]``, where the words choose cases by name. The candidates are
trivial, so the cost is twinbench's own. CPU time is the sum over all the command's processes, which a busy
machine disturbs less than the elapsed time. Memory is the peak of the largest process. It needs Linux.
"""

import argparse
import copy
import ctypes
import json
import multiprocessing
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twinbench.cli.main import COMMANDS

BIN = Path(sys.executable).parent
PR_SET_CHILD_SUBREAPER = 36

FILES = {
    "first.py": '''
import numpy as np
from hypothesis import strategies as st
from twinbench.suite import Measure, Problem, Workload

def first(values, unused=0):
    """Return the first value."""
    return float(values[0])

def workload(name, size):
    return Workload(name, lambda seed: (np.random.default_rng(seed).random(size),))

FIRST = Problem(
    "first",
    reference=lambda values: first(values),
    inputs=st.lists(st.floats(0, 1), min_size=1).map(lambda values: (np.array(values),)),
    workloads=[workload("tiny", 10), *(workload(f"{mb}-mb", mb * 125_000) for mb in (10, 100))],
    measures=[Measure("value", lambda answer, values: answer, better="lower")],
)
''',
    "mine.py": """
def first(values, unused=0):
    return float(values[0])

def on_ranks(values, comm):
    return float(values[0]) if len(values) else 0.0

def degrees(edges, vertices):
    import numpy as np
    return np.bincount(edges.ravel(), minlength=vertices)
""",
    "test_mine.py": """
import os
from mine import degrees
from twinbench.verification.testing import properties

test_degrees = properties("degrees", degrees, suite="degrees.py", effort=float(os.environ["EFFORT"]), seed=7)
""",
    "learn.py": """
import sys
import polars
from twinbench import bayesnet

bayesnet.learn(polars.read_csv(sys.argv[1]).to_numpy())
""",
    "mine.c": """
#include <stdint.h>
int first(const double *values, int64_t size, double *answer) { *answer = values[0]; return 0; }
""",
    "mine.R": "first <- function(values) values[1]\n",
    "program.py": """
import os
requests, replies = open(os.environ["TWINBENCH_REQUESTS"], "rb"), open(os.environ["TWINBENCH_REPLIES"], "wb")
while words := requests.readline().split():
    if words[0] == b"input":
        values = requests.read(8 * int(words[1].partition(b"[")[2][:-1]))
    reply = {b"hello": b"hello", b"input": b"ready", b"solve": b"done", b"answer": b"answer a=float64[]"}
    replies.write(reply[words[0]] + b"\\n" + (values[:8] if words[0] == b"answer" else b""))
    replies.flush()
""",
}
BENCH = "twinbench bench first --suite first.py --no-gate"
STUDY = "twinbench study first --suite first.py --no-gate --truth tiny --candidate mine.py:first"
VERIFY = "twinbench verify degrees --suite degrees.py --candidate mine.py:degrees"
CANDIDATES = {
    "Python": "mine.py:first",
    "C": "mine.c:first",
    "R": "mine.R:first",
    "exec": f"'exec:{sys.executable} program.py'",
    "2 ranks": "mine.py:on_ranks --ranks 2",
}


class Case(NamedTuple):
    name: str
    sizes: tuple[float, ...]
    command: Callable[[float], str]
    """Writes any files that the size needs."""


def cost(command):
    """CPU seconds, elapsed seconds and megabytes. This process adopts orphans, so that they count too."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.monotonic()
        process = subprocess.Popen(shlex.split(command), stdout=output, stderr=output)
        seconds = megabytes = 0
        with suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-1, 0)
                seconds += usage.ru_utime + usage.ru_stime
                megabytes = max(megabytes, usage.ru_maxrss / 1024)
                if pid == process.pid:
                    process.returncode = os.waitstatus_to_exitcode(status)
                    elapsed = time.monotonic() - start
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()[-2000:]}")
    return seconds, elapsed, megabytes


def stored(runs=1, workloads=3, candidates=1):
    """The names of copies of one real run, each with so many workloads and candidates."""
    if not Path("real").exists():
        cost(f"{BENCH} --workload tiny --candidate mine.py:first --out real")
    run = json.loads(Path("real/results.json").read_text())
    (comparison,) = run["heats"]
    reference, own = comparison["timings"]
    comparison["timings"] = [reference, *(own | {"contender": f"mine-{at}"} for at in range(candidates))]
    run["heats"] = [copy.copy(comparison) | {"workload": f"workload-{at}"} for at in range(workloads)]
    for at in range(runs):
        started = str(np.datetime64("2027-01-01T00:00:00") + np.timedelta64(at, "h"))
        Path(f"run-{at}.json").write_text(json.dumps(run | {"started": started}))
    return " ".join(f"run-{at}.json" for at in range(runs))


def stored_study(truths=4, peers=3):
    """The name of a study of one candidate and so many peers, with 10 seeds for each truth."""
    if not Path("real-study").exists():
        cost(f"{STUDY} --seeds 0 --out real-study")
    run, random = json.loads(Path("real-study/results.json").read_text()), np.random.default_rng(0)
    study = run["study"]
    (cell,), names = study["cells"], [f"method-{at}" for at in range(1 + peers)]
    study["entrants"] = [{"name": name, "method": name, "role": "peer"} for name in names]
    study["entrants"][0]["role"] = "candidate"
    study["cells"] = [
        cell
        | {"truth": f"truth-{at // 10}", "seed": at % 10, "unit": str(at)}
        | {
            "runs": {
                name: {"measures": {m["name"]: random.random() for m in study["measures"]}} for name in names
            }
        }
        for at in range(10 * truths)
    ]
    Path("study.json").write_text(json.dumps(run))
    return "study.json"


def table(kind, rows, columns=None, suffix="csv"):
    """The name of a file of that kind. Another process writes it, since commands inherit our peak memory."""
    columns = columns or {"points": 4, "edges": 2}.get(kind, 12)
    if not (path := Path(f"{kind}-{rows}-{columns}.{suffix}")).exists():
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            pool.submit(write_table, path, kind, rows, columns).result()
    return path


def write_table(path, kind, rows, columns):
    """In states and measurements, each column depends on the one before."""
    import polars as pl
    from scipy.signal import lfilter

    random, shape = np.random.default_rng(0), (rows, columns)
    values = {
        "points": lambda: random.normal(size=shape).round(6),
        "states": lambda: (random.random(shape) < 0.3).cumsum(axis=1) % 3,
        "measurements": lambda: lfilter([1], [1, -0.7], random.normal(size=shape)).round(6),
        "edges": lambda: random.integers(rows // 10, size=shape),
    }[kind]()
    names = ["source", "target"] if kind == "edges" else [f"x{at}" for at in range(columns)]
    frame = pl.DataFrame(values, names, orient="row")
    {".csv": frame.write_csv, ".parquet": frame.write_parquet, ".xlsx": frame.write_excel}[path.suffix](path)


def repository():
    """The command that compares two commits of a repository in the working folder."""
    for command in "init", "add mine.py first.py", *2 * ["commit --allow-empty -m change"]:
        cost(f"git -c user.name=test -c user.email=test@example.org {command}")
    return "twinbench compare --problem first --suite first.py --candidate mine:first --commits HEAD~1 HEAD"


def warm(command):
    """It runs once before it is measured, to compile kernels or to store answers."""
    cost(command)
    return command


def numbers(count, between=" "):
    return between.join(map(str, range(count)))


def cases():
    for command in "", *COMMANDS:
        yield Case(f"{command} --help".strip(), (1,), lambda _, c=command: f"twinbench {c} --help")
    for command in "list", "new triangle-count --language c --out new-{}.c":
        yield Case(command.split(" --l")[0], (1,), lambda _, c=command: "twinbench " + c.format(os.getpid()))
    yield Case("init", (1,), lambda _: "twinbench init first --suite first.py --candidate mine.py:first")
    yield Case("verify: effort", (0.1, 1), lambda x: f"{VERIFY} --effort {x} --seed 7")
    yield Case("verify under pytest: effort", (0.1, 1), lambda x: f"env EFFORT={x} pytest -q test_mine.py")
    yield Case(
        "verify --data: edges",
        (10**5, 10**6),
        lambda n: f"{VERIFY} --effort 0.1 --data {table('edges', n)}",
    )
    for problem, kind in ("top-outliers", "points"), ("bdeu", "states"), ("gaussian-bic", "measurements"):
        yield Case(
            f"verify --data: {kind}",
            (20_000, 200_000),
            lambda n, p=problem, k=kind: f"twinbench verify {p} --effort 0.02 --data {table(k, n)}",
        )
    for language, candidate in CANDIDATES.items():
        if language != "R" or shutil.which("Rscript"):
            command = f"{BENCH} --candidate {candidate}"
            yield Case(f"bench, {language}: MB", (10, 100), lambda mb, c=command: f"{c} --workload {mb}-mb")
    tiny = f"{BENCH} --workload tiny --candidate mine.py:first"
    yield Case("bench: workloads", (5, 50), lambda n: f"{tiny} --seeds {numbers(n)}")
    yield Case("bench: candidates", (1, 10), lambda n: f"{tiny} --grid unused={numbers(n, ',')}")
    for name, launcher in ("study", ""), ("study on 2 ranks", "mpiexec -n 2 "):
        yield Case(
            f"{name}: cells",
            (1000, 10_000),
            lambda n, start=launcher: f"{start}{STUDY} --seeds 1..{n} --out study-{n} --fresh",
        )

    def again(cells):
        command = f"{STUDY} --seeds 1..{cells} --out study-{cells}"
        return command if Path(f"study-{cells}").exists() else warm(command)

    yield Case("study, answers stored: cells", (1000, 10_000), again)
    for form in "html", "markdown", "latex", "csv":
        draw = f"twinbench report --format {form} --"
        yield Case(f"report, {form}: runs", (100, 1000), lambda n, c=draw: f"{c} {stored(runs=n)}")
    for form in "html", "markdown":
        draw = f"twinbench report --format {form} --"
        yield Case(f"report, {form}: candidates", (10, 100), lambda n, c=draw: f"{c} {stored(candidates=n)}")
    draw = "twinbench report --format all --"
    yield Case("report of a study: truths", (500, 5000), lambda n: f"{draw} {stored_study(truths=n)}")
    yield Case("report of a study: contenders", (20, 200), lambda n: f"{draw} {stored_study(peers=n)}")
    yield Case("compare: workloads", (100, 1000), lambda n: f"twinbench compare {stored(2, workloads=n)}")
    yield Case("compare: candidates", (30, 300), lambda n: f"twinbench compare {stored(2, candidates=n)}")
    yield Case("compare --commits: MB", (10, 100), lambda mb: f"{repository()} --no-gate --workload {mb}-mb")
    yield Case(
        "scale: edges", (10**5, 10**6), lambda n: f"twinbench scale triangle-count --size {n} --hosted 4"
    )
    data = {
        "outliers": ("outliers", "points"),
        "learn, discrete": ("learn", "states"),
        "learn, continuous": ("learn", "measurements"),
        "count": ("count", "edges"),
        "estimate": ("estimate --p 0.3", "edges"),
    }
    for title, (command, kind) in data.items():
        for name, launcher in ("", ""), (" on 2 ranks", "mpiexec -n 2 "):
            start = f"{launcher}twinbench {command}"
            yield Case(
                f"{title}{name}, small", (2000,), lambda n, c=start, k=kind: warm(f"{c} {table(k, n)}")
            )
            yield Case(
                f"{title}{name}: rows", (10**5, 10**6), lambda n, c=start, k=kind: warm(f"{c} {table(k, n)}")
            )
    for name, start in ("", "twinbench learn"), (" from Python", "python learn.py"):
        yield Case(
            f"learn, continuous{name}: columns",
            (200, 2000),
            lambda n, c=start: warm(f"{c} {table('measurements', 2000, n)}"),
        )
    for suffix, sizes in ("parquet", (10**5, 10**6)), ("xlsx", (10**4, 10**5)):
        yield Case(
            f"reading {suffix}: rows",
            sizes,
            lambda n, s=suffix: warm(f"twinbench outliers {table('points', n, suffix=s)}"),
        )
    yield Case(
        "reading csv: columns", (1000, 10**4), lambda n: warm(f"twinbench outliers {table('points', 100, n)}")
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="measure only the cases whose names contain one of these")
    parser.add_argument("--folder", type=Path, help="work in this folder, and keep it")
    arguments = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(arguments.folder or scratch)
        for name, text in FILES.items():
            if not Path(name).exists():
                Path(name).write_text(text)
        if not Path("degrees.py").exists():
            cost("twinbench new --suite degrees.py")
        print("| Case | Sizes | CPU seconds | Elapsed seconds | Peak MB |\n|---|---|---|---|---|")
        for case in cases():
            if not arguments.words or any(word in case.name for word in arguments.words):
                costs = zip(*(cost(case.command(size)) for size in case.sizes), strict=True)
                columns = zip((case.sizes, *costs), ("{:,}", "{:.2f}", "{:.2f}", "{:.0f}"), strict=True)
                cells = (" → ".join(map(form.format, values)) for values, form in columns)
                print(f"| {case.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
