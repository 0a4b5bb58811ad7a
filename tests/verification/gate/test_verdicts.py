import ctypes
import os
import signal
import subprocess
import sys
import textwrap
import time
from dataclasses import replace

import numba
import numpy as np
import psutil
import pytest
import scipy.sparse
from hypothesis import strategies as st

from tests import toy
from twinbench.verification.candidate import candidate
from twinbench.verification.child import GIGABYTE, Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.problem import Mode
from twinbench.verification.verdict import Fault

SUM_ALONE = replace(toy.PROBLEM, properties=toy.PROBLEM.properties[:1])


@pytest.fixture(scope="module")
def judge():
    with Child() as child:
        yield lambda function, problem=toy.PROBLEM, **terms: verify(
            problem, candidate(function), Terms(**terms), child
        )


def first_failure(verdict):
    assert not verdict.passed
    assert verdict.blocks
    return verdict.failed[0].failure


def test_a_right_candidate_passes_every_property(judge):
    verdict = judge(lambda values: float(values.sum()))
    assert verdict.passed
    assert [check.status for check in verdict.checks] == ["passed", "passed"]
    assert "passed 2 of 2 properties in exact mode" in verdict.summary


def test_a_wrong_answer_is_shrunk_and_says_what_should_have_come_out(judge):
    failure = first_failure(
        judge(lambda values: values[values != 7].sum() if 7 in values else values.clip(0, 9).sum(), SUM_ALONE)
    )
    assert failure.fault is Fault.WRONG
    assert (failure.input, failure.message) in [
        ("values = [7]", "the total: got 0, expected 7"),
        ("values = [10]", "the total: got 9, expected 10"),
    ]


def test_a_fault_that_needs_a_large_input_is_found_and_named(judge):
    failure = first_failure(judge(lambda values: values[:1500].sum(), SUM_ALONE))
    assert failure.message == "the total: got 1500, expected 2000"
    assert failure.input.startswith("2000 ones\nvalues has the shape (2000,)")


def changes_its_argument(values):
    total = values.sum()
    values[:] = 0
    return total


@pytest.mark.parametrize(
    ("function", "fault", "words"),
    [
        (lambda values: 1 // 0, Fault.RAISED, "ZeroDivisionError"),
        (lambda values: sys.exit(0), Fault.CRASH, "it called exit(0)"),
        (lambda values: os._exit(0), Fault.CRASH, "exit status 0"),
        (lambda values: ctypes.string_at(0), Fault.CRASH, "SIGSEGV"),
        (lambda values: None, Fault.MALFORMED, "NoneType"),
        (lambda values: float("inf"), Fault.MALFORMED, "infinity"),
        (lambda values: input(), Fault.RAISED, "EOFError"),
        (lambda values: np.ones(2**50), Fault.MEMORY, "out of memory"),
        (changes_its_argument, Fault.CHANGED, "changed its argument `values`"),
    ],
)
def test_each_way_to_misbehave_gets_its_own_verdict(judge, function, fault, words):
    failure = first_failure(judge(function, SUM_ALONE, explain=False))
    assert failure.fault is fault
    assert words in failure.message


def test_a_hang_on_a_small_input_fails_and_ends_the_checks(judge):
    verdict = judge(lambda values: time.sleep(1000), small_seconds=0.2)
    assert first_failure(verdict).fault is Fault.HANG
    assert verdict.checks[1].status == "skipped"


def test_growing_past_the_memory_limit_fails(judge):
    def hoards(values):
        _hoard = np.ones(2**26)
        time.sleep(5)

    failure = first_failure(judge(hoards, SUM_ALONE, memory=0.5 * GIGABYTE, explain=False))
    assert (failure.fault, failure.message) == (Fault.MEMORY, "it took more than 0.5 GB of memory")


def test_a_candidate_too_slow_for_large_inputs_passes_up_to_that_size(judge):
    verdict = judge(
        lambda values: time.sleep(1000) if len(values) > 1500 else values.sum(), large_seconds=0.5
    )
    assert verdict.passed
    assert verdict.checks[0].remarks == [
        "left out 1 input because a call of that size or less took too much time or memory",
        "the first that was left out: 2000 ones",
    ]


def test_compiling_is_off_the_clock(judge):
    def compiles(values):
        if len(values) == 1000:
            with numba.core.compiler_lock.global_compiler_lock:
                time.sleep(1)
        return values.sum()

    assert judge(compiles, SUM_ALONE, large_seconds=0.5).checks[0].remarks == []


def test_a_cache_with_too_weak_a_key_is_called_state_and_its_script_has_both_calls(judge):
    def remembers(values):
        return vars(sys).setdefault("totals", {}).setdefault(len(values), values.sum())

    failure = first_failure(judge(remembers, SUM_ALONE))
    assert failure.fault is Fault.STATE
    assert failure.script.count("the_total_is_the_sum") == 2


def test_printing_is_reported_and_is_no_failure(judge, capfd):
    verdict = judge(lambda values: print("x" * 100_000, "working") or values.sum(), SUM_ALONE)
    assert verdict.passed
    assert "xxx" in verdict.printed
    assert capfd.readouterr().out == ""


def declines(longer_than):
    def function(values):
        if len(values) > longer_than:
            raise NotImplementedError("too long")
        return values.sum()

    return function


def test_skips_are_counted(judge):
    verdict = judge(declines(100))
    assert verdict.passed
    assert verdict.checks[0].remarks == ["skipped 2 inputs: too long"]


def test_misusing_scipy_is_no_skip_though_scipy_raises_the_same_error(judge):
    def misuses(values):
        return (scipy.sparse.csr_array([values]) + 1).sum() if len(values) > 100 else values.sum()

    failure = first_failure(judge(misuses, SUM_ALONE, explain=False))
    assert failure.fault is Fault.RAISED
    assert "NotImplementedError('adding a nonzero scalar" in failure.message
    line = misuses.__code__.co_firstlineno + 1
    assert failure.message.endswith(f"in misuses, line {line} of test_verdicts.py")


def test_skipping_everything_is_no_pass(judge):
    verdict = judge(declines(-1))
    assert not verdict.passed
    assert "did not pass" in verdict.summary


def test_a_waived_failure_passes_and_a_waiver_that_no_longer_fails_is_reported(judge):
    waivers = {"the_total_is_the_sum": "known bias", "order_does_not_matter": "was flaky"}
    verdict = judge(lambda values: values.sum() + 1, waivers=waivers, explain=False)
    assert verdict.passed
    assert [check.remarks for check in verdict.checks] == [
        ["waived: known bias"],
        ["it no longer fails, so you can remove its waiver (was flaky)"],
    ]


def test_a_waiver_must_name_a_property(judge):
    with pytest.raises(ValueError, match=r"waived property must be one of .*not 'typo'"):
        judge(np.sum, waivers={"typo": "why"})


def test_a_strategy_that_cannot_be_pickled_still_gives_inputs(judge):
    halves = st.floats(0, 9).map(lambda value: (np.array([value]).round(),))
    (claimed,) = SUM_ALONE.properties
    assert judge(np.sum, replace(SUM_ALONE, properties=(replace(claimed, inputs=halves),))).passed


def test_a_mode_that_a_problem_lacks_is_refused():
    with Child() as child, pytest.raises(ValueError, match="total has no approximate mode"):
        verify(toy.PROBLEM, candidate(np.sum, Mode.APPROXIMATE), Terms(), child)


def is_gone(pid):
    try:
        deadline = time.monotonic() + 10
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.02)
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_processes_that_a_candidate_starts_end_with_it(tmp_path):
    def spawns(values):
        started = [subprocess.Popen(["sleep", "1000"], start_new_session=own) for own in (False, True)]
        (tmp_path / "pids").write_text(" ".join(str(each.pid) for each in started))
        return -1

    with Child() as child:
        verify(SUM_ALONE, candidate(spawns), Terms(explain=False), child)
    assert all(is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def test_a_stuck_child_ends_when_its_parent_is_killed(tmp_path):
    program = """
        import os, pathlib, time
        from twinbench.verification.child import Child, Limits

        with Child() as child:
            print(child.ask(Limits(), os.getpid), flush=True)
            child.ask(Limits(), lambda: sum(range(10**15)))
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(program)], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        time.sleep(0.2)
        parent.send_signal(signal.SIGKILL)
    assert is_gone(child)
