"""Takes many contenders through the gate, side by side on the cores and ranks at hand."""

import queue
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, zip_longest

from twinbench.core.cores import usable_cores
from twinbench.core.progress import Tell, silent
from twinbench.core.ranks import Ranks
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.problem import Contender, Problem, Role
from twinbench.verification.verdict import Verdict

Entry = tuple[Problem, Contender]

_MOST_AT_ONCE = 4
"""Inputs are generated under one GIL, so more children would only wait."""


def verify_all(
    entries: Sequence[Entry], terms: Terms, tell: Tell = silent, ranks: Ranks | None = None
) -> list[Verdict]:
    """The verdict on each entry, in order."""
    ranks = ranks or Ranks()
    mine = _families_in_turn(entries)[ranks.rank :: ranks.size]
    workers = max(1, min(_MOST_AT_ONCE, len(usable_cores()) // ranks.size))
    verdicts: dict[int, Verdict] = {}
    with ranks.checking(), ExitStack() as stack:
        children = [stack.enter_context(Child()) for _ in range(workers)]
        idle = queue.SimpleQueue[Child]()
        for child in children:
            idle.put(child)
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        for child in children:
            stack.callback(child.interrupt)
        started = {pool.submit(_verify, entries[index], terms, idle): index for index in mine}
        for done, future in enumerate(as_completed(started), 1):
            verdicts[started[future]] = verdict = future.result()
            tell(f"{verdict.problem}: {verdict.contender} {verdict.summary}", done, len(mine))
    everyone = {index: verdict for share in ranks.allgather(verdicts) for index, verdict in share.items()}
    return [everyone[index] for index in range(len(entries))]


def _families_in_turn(entries: Sequence[Entry]) -> list[int]:
    """An order in which neighbours compile different kernels, and so do not wait for each other."""
    families: dict[str, list[int]] = {}
    for index, (problem, _) in enumerate(entries):
        families.setdefault(problem.family, []).append(index)
    return [index for index in chain(*zip_longest(*families.values())) if index is not None]


def _verify(entry: Entry, terms: Terms, idle: "queue.SimpleQueue[Child]") -> Verdict:
    problem, contender = entry
    child = idle.get()
    # Our twins share a process, which saves loading their kernels again. Outsiders get one to themselves.
    outsider = contender.role in (Role.CANDIDATE, Role.PEER)
    try:
        if outsider:
            child.end()
        waivers = terms.waivers if contender.role is Role.CANDIDATE else {}
        return verify(problem, contender, replace(terms, waivers=waivers), child)
    finally:
        if outsider:
            child.end()
        idle.put(child)
