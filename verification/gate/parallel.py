"""Takes many contenders through the gate, side by side on the cores at hand."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, zip_longest
from queue import SimpleQueue

from hypothesis.configuration import set_hypothesis_home_dir
from platformdirs import user_cache_path

from twinbench.core.cores import usable_cores
from twinbench.core.progress import Tell, silent
from twinbench.verification.child import Child
from twinbench.verification.gate.search import verify
from twinbench.verification.gate.terms import Terms
from twinbench.verification.problem import Contender, Problem, Role
from twinbench.verification.verdict import Verdict

Entry = tuple[Problem, Contender]

_MOST_AT_ONCE = 4
"""Inputs are generated under one GIL, so more children would only wait."""


def verdicts_of(entries: Sequence[Entry], terms: Terms, tell: Tell = silent) -> Iterator[Verdict]:
    """The verdict on each entry, as soon as it is reached."""
    set_hypothesis_home_dir(user_cache_path("twinbench") / "hypothesis")  # Not in the user's folder.
    workers = min(_MOST_AT_ONCE, len(usable_cores()))
    with ExitStack() as stack:
        children = [stack.enter_context(Child()) for _ in range(workers)]
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        idle = SimpleQueue[Child]()
        for child in children:
            idle.put(child)
            stack.callback(child.interrupt)
        if entries:
            tell("verifying; the first run also compiles code, so it takes longer", 0, len(entries))
        started = [pool.submit(_verify, entry, terms, idle) for entry in _families_in_turn(entries)]
        for done, future in enumerate(as_completed(started), 1):
            verdict = future.result()
            tell(f"{verdict.problem}: {verdict.contender} {verdict.summary}", done, len(entries))
            yield verdict


def in_order(verdicts: Sequence[Verdict], entries: Sequence[Entry]) -> list[Verdict]:
    """`verdicts` in the order of their `entries`."""
    order = [(problem.name, contender.name) for problem, contender in entries]
    return sorted(verdicts, key=lambda each: order.index((each.problem, each.contender)))


def _families_in_turn(entries: Sequence[Entry]) -> list[Entry]:
    """An order in which neighbours compile different kernels, and so do not wait for each other."""
    families: dict[str, list[Entry]] = {}
    for entry in entries:
        families.setdefault(entry[0].family, []).append(entry)
    return [entry for entry in chain(*zip_longest(*families.values())) if entry]


def _verify(entry: Entry, terms: Terms, idle: SimpleQueue[Child]) -> Verdict:
    problem, contender = entry
    if contender.role is not Role.CANDIDATE:
        effort = terms.effort_of_others or terms.effort
        terms = replace(terms, waivers={}, explain=contender.role is not Role.PEER, effort=effort)
    child = idle.get()
    # Our twins share a process, which saves loading their kernels again. Outsiders get one to themselves.
    outsider = contender.role in (Role.CANDIDATE, Role.PEER)
    try:
        if outsider:
            child.end()
        return verify(problem, contender, terms, child)
    finally:
        if outsider:
            child.end()
        idle.put(child)
