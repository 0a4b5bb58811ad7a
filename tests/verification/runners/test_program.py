import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.tools import needs
from twinbench.reports.wording import manner
from twinbench.verification.candidate import split_label, traits
from twinbench.verification.clock import CLOCK
from twinbench.verification.graphs.properties import Oracle
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

EDGES = np.array([[0, 1], [1, 2]])

PROGRAM = """
import os, struct, sys, time
requests = open(os.environ["TWINBENCH_REQUESTS"], "rb")
replies = open(os.environ["TWINBENCH_REPLIES"], "wb", 0)
for line in requests:
    print("done\\nanswer count=int64[]\\n12345678", flush=True)
    if line.startswith(b"input"):
        vertices = struct.unpack("<5q", requests.read(40))[-1]
        time.sleep({pause})
    if line == b"answer\\n":
        time.sleep({pause})
        {answer}
    else:
        words = {{b"hello": b"hello tool=1.2", b"input": b"ready", b"solve": b"done"}}
        replies.write(words[line[:5]] + b"\\n")
"""
VERTICES = r"replies.write(b'answer n=int64[]\n' + struct.pack('<q', vertices))"


def program(solver, answer=VERTICES, pause=0):
    Path("program.py").write_text(PROGRAM.format(answer=answer, pause=pause))
    return solver("triangle-count", f"exec:{sys.executable} -S program.py")


def test_what_a_program_prints_is_no_answer_and_only_solving_is_on_the_clock(solver):
    solve = program(solver, pause=0.3)
    assert solve(EDGES, 2**60 + 1) == 2**60 + 1
    assert CLOCK.last < 0.3
    found = traits(solve.contender, timed=True)
    assert (found.tools, manner(found)) == (
        {"tool": "1.2"},
        ["spends more time outside the timed step than in it"],
    )


def test_a_program_that_works_in_solve_gets_no_remark(solver):
    solve = program(solver, pause=0)
    Path("program.py").write_text(
        Path("program.py").read_text().replace("else:", 'else:\n        time.sleep(0.3 * (b"solve" in line))')
    )
    solve(EDGES, 3)
    assert not manner(traits(solve.contender, timed=True))


@pytest.mark.parametrize("early", [r'b"ready\ndone"', r'b"ready"'])
def test_a_program_that_says_done_before_it_is_asked_to_solve_is_broken(solver, early):
    solve = program(solver)
    text = Path("program.py").read_text().replace('b"ready"', early)
    late = '        if b"input" in line: time.sleep(0.1); replies.write(b"done\\n")\n'
    Path("program.py").write_text(text + late)
    with pytest.raises(Breach, match="done") as raised:
        solve(EDGES, 3)
    assert raised.value.fault is Fault.PROTOCOL


@pytest.mark.parametrize(
    ("answer", "fault", "words"),
    [
        (r"replies.write(b'42\n')", Fault.PROTOCOL, "got '42', expected `answer`"),
        (r"replies.write(b'answer n=int64[-1]\n')", Fault.PROTOCOL, "does not describe a value"),
        (r"replies.write(b'answer n=int64[999999,999999]\n')", Fault.PROTOCOL, "impossibly large"),
        (r"replies.write(b'call nothing\n')", Fault.PROTOCOL, "'nothing'"),
        (r"replies.write(b'answer n=int64[]\n' + 9 * b'x')", Fault.PROTOCOL, "b'x', which was not requested"),
        (r"replies.write(b'answer\n')", Fault.MALFORMED, "got 0 values, expected 1"),
        (r"replies.write(b'answer n=float64[]\n' + struct.pack('<d', 0.5))", Fault.MALFORMED, "holds 0.5"),
        (r"replies.write(b'answer n=int64[]\n123'); sys.exit(3)", Fault.CRASH, "exit status 3"),
        (r"replies.write(b'error out of luck\n')", Fault.RAISED, "out of luck"),
    ],
)
def test_a_bad_reply_is_named_and_the_next_call_is_served(solver, answer, fault, words):
    before = set(psutil.Process().children())
    solve = program(solver, f"exec({answer!r}) if vertices == 3 else {VERTICES}")
    with pytest.raises(Breach) as raised:
        solve(EDGES, 3)
    assert (raised.value.fault, words in str(raised.value)) == (fault, True)
    assert solve(EDGES, 4) == 4
    assert len(set(psutil.Process().children()) - before) == 1


def test_a_command_may_hold_an_equals_sign():
    assert split_label("k=3=exec:java -Dx=y A") == ("k=3", "exec:java -Dx=y A")
    assert split_label("exec:env A=exec:b c") == ("", "exec:env A=exec:b c")


R = """
rm(list = ls())
closeAllConnections()
f <- function(edges, vertices) switch(as.character(vertices),
  "1" = edges[1, 2], "2" = NA_real_, "3" = 2^53 + 1, "4" = stop("out of luck"), "5" = NULL,
  "6" = twinbench_skip("too odd"), "7" = quit(status = 3), "8" = factor("3"), "9" = NA_integer_,
  "10" = c(1, 2)
)
"""


@needs("Rscript")
def test_r_never_rounds_a_whole_number_and_na_is_no_answer(solver):
    solve = solver("triangle-count", "a.R:f", R)
    assert [solve(np.array([[0, end], [1, 2]]), 1) for end in (7, -(2**31), 2**52 + 1)] == [
        7,
        -(2**31),
        2**52 + 1,
    ]
    with pytest.raises(NotImplementedError, match=r"beyond 2\^53"):
        solve(EDGES + 2**53, 1)
    with pytest.raises(NotImplementedError, match="too odd"):
        solve(EDGES, 6)
    faults = {
        2: "NA",
        3: r"2\^53",
        4: r"Error in .*out of luck \(a.R, line 4\)",
        5: "NULL",
        7: "status 3",
        8: "factor",
        9: "NA",
    }
    for vertices, words in (faults | {10: "expected one number"}).items():
        with pytest.raises(Breach, match=words):
            solve(EDGES, vertices)


@needs("Rscript")
def test_a_query_a_seed_and_what_was_prepared_reach_r(solver):
    source = """
    f <- function(asked, seed, scale = 1) scale * sum(asked) + seed
    attr(f, "prepare") <- function(first, second, query, vertices, p, budget) list(query(budget))
    """
    solve = solver("edge-query-estimator", "a.R:f", source, options={"scale": 10})
    assert solve(EDGES, EDGES, Oracle(EDGES + 1, 4), 4, 0.5, 2, seed=3) == 43
    found = traits(solve.contender)
    assert (found.prepares, list(found.tools)) == (True, ["R"])
