"""R's bnlearn as a peer. One R process serves all calls, and is given the table off the clock."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.verification.problem import Case

_SERVER = """
if (!requireNamespace("bnlearn", quietly = TRUE)) quit()
suppressMessages(library(bnlearn))
read_table <- function(path, rows, states) {
  codes <- matrix(readBin(path, "integer", rows * length(states)), rows)
  columns <- lapply(seq_along(states), function(v) factor(codes[, v], levels = seq_len(states[v]) - 1))
  as.data.frame(columns, col.names = seq_along(states))
}
requests <- file("stdin", "r")
while (length(request <- readLines(requests, 1))) {
  refusal <- function(error) c("!", conditionMessage(error))
  answer <- tryCatch(suppressWarnings(eval(parse(text = request))), error = refusal)
  cat(gsub("\\n", " ", answer), "\\n")
}
"""


@functools.cache
def _server() -> "subprocess.Popen[str]":
    if (rscript := shutil.which("Rscript")) is None:
        raise NotImplementedError("Rscript is not installed")
    with tempfile.NamedTemporaryFile("w", suffix=".R") as script:
        script.write(_SERVER)
        script.flush()
        server = subprocess.Popen(
            [rscript, script.name], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        _ask(server, "0")
    return server


def _ask(server: "subprocess.Popen[str]", request: str) -> str:
    assert server.stdout
    print(request, file=server.stdin, flush=True)
    if not (answer := server.stdout.readline()):
        raise NotImplementedError("R ended: it has no package bnlearn, or was stopped")
    if answer.startswith("!"):
        raise NotImplementedError(f"bnlearn refuses this input: {answer[1:].strip()}")
    return answer


def send(data: Ints, states: Ints) -> Case:
    """Make the table R's ``data``."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "codes")
        data.T.astype(np.int32).tofile(path)
        sizes = ", ".join(map(str, states))
        _ask(_server(), f'data <- read_table(r"({path})", {len(data)}, c({sizes})); 0')
    return (len(states),)


def learn(call: str, variables: int) -> Bools:
    """The graph that the R expression `call` learns from ``data``."""
    graph = np.zeros(variables**2, bool)
    graph[np.array(_ask(_server(), f"which(t(amat({call})) == 1) - 1L").split(), np.int64)] = True
    return graph.reshape(variables, variables)
