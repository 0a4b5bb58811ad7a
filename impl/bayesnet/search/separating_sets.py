"""The compiled inner loops of PC, grow-shrink and MMPC, which search for separating sets.

The textbook loops take one pair at a time and go through its conditioning sets. These take one variable x and
one set at a time, and test all the candidates that are still left. The verdicts are the same, and each set's
rows are grouped only once. A kernel writes only row x of its job's matrices, so threads need no locks.
"""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.bayesnet.search.interfaces import Tester, run_tests
from twinbench.impl.jit.decorators import inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct

MARGINAL, SEPARATE, BLANKET, MMPC = range(4)
"""The steps that a job can be: test pairs given nothing, look for sets that separate pairs, grow and shrink
Markov blankets, or find candidate parents and children."""

_STRENGTHS, _VERDICTS = cast(bool, np.True_), cast(bool, np.False_)
"""The values of `Subsets.ranked`. With a literal True or False, numba would compile the tests twice."""


@dataclass(frozen=True)
class Job(Struct):
    """The input and the output of one step. Row x of each matrix belongs to the variable x."""

    step: int
    min_size: int
    max_size: int
    """The sizes of the conditioning sets to try."""
    weakest: Floats
    """The least strength of each pair's tests so far. A pair at 0 is independent, and is tested no more."""
    pools: Bools
    """The variables that `SEPARATE` draws its sets from. `BLANKET` and `MMPC` write their results here."""
    asked: Bools
    """The pairs to test."""
    separators: NDArray[np.uint16]
    """``[member, x, y]``: `SEPARATE` writes 1 + each member of the first set that separates x from y."""
    orders: Ints
    """For `BLANKET`, the other variables, with the most strongly associated first."""
    first_batch: int
    """For `BLANKET`, the number of candidates to test first after each change."""


@dataclass(frozen=True)
class Scratch(Struct):
    """One thread's room for lists of variables."""

    members: Ints
    others: Ints
    places: Ints
    """The places in its pool of the members of the current conditioning set."""
    given: Ints
    to_test: Ints


class Subsets(NamedTuple):
    """The subsets of `pool` with `min_size` to `max_size` members, except those within its first `done`."""

    pool: Ints
    min_size: int
    max_size: int
    done: int
    ranked: bool
    """Whether the strengths of the tests matter, or only their verdicts."""


@py_callable
def run_job(tester: Tester, job: Job, variables: Ints, lists: Scratch) -> None:
    """Do the job for each of `variables`. All steps share this kernel, so the tests compile once."""
    for x in variables:
        if job.step <= SEPARATE:
            pool = lists.members[: _list(job.pools[x], lists.members)]
            subsets = Subsets(pool, job.min_size, job.max_size, ZERO, job.step == MARGINAL)
            _try_subsets(tester, job, lists, x, lists.others[: _list(job.asked[x], lists.others)], subsets)
            continue
        if job.step == BLANKET:
            members = _grow_blanket(tester, job, lists, x)
        else:
            members = _grow_by_max_min(tester, job, lists, x)
        _shrink(tester, job, lists, x, members)


@inlined
def _grow_blanket(tester: Tester, job: Job, lists: Scratch, x: int) -> Ints:
    """Go round the other variables, and admit each that depends on x given the members, until none does."""
    members, ring = lists.members, job.orders[x]
    size, start, rejected, batch_size = ZERO, ZERO, 0, job.first_batch
    while rejected < len(ring):
        start %= len(ring)
        batch = ring[start : start + min(batch_size, len(ring) - rejected)]
        for y in batch:
            no_unroll()
            job.weakest[x, y] = 1
        _try_subsets(tester, job, lists, x, batch, Subsets(members[:size], size, size, ZERO, _VERDICTS))
        rejected, batch_size = rejected + len(batch), min(4 * batch_size, len(ring))
        for y in batch:
            if job.weakest[x, y]:
                members[size] = y
                ring, size, rejected, batch_size = ring[: _drop(ring, start)], size + 1, 0, job.first_batch
                break
            start += 1
    return members[:size]


@inlined
def _grow_by_max_min(tester: Tester, job: Job, lists: Scratch, x: int) -> Ints:
    """Admit the candidate whose weakest test is the strongest, until all the others are independent of x."""
    members, weakest, size = lists.members, job.weakest[x], ZERO
    left = lists.others[: _list(job.asked[x], lists.others)]
    while len(left):
        best = ZERO
        for place in range(len(left)):
            no_unroll()
            if weakest[left[place]] > weakest[left[best]]:
                best = place
        y = left[best]
        if weakest[y] == 0:
            break
        members[size], left, size = y, left[: _drop(left, best)], size + 1
        with_new_member = Subsets(members[:size], ZERO + 1, job.max_size, size - 1, _STRENGTHS)
        _try_subsets(tester, job, lists, x, left, with_new_member)
    return members[:size]


@inlined
def _shrink(tester: Tester, job: Job, lists: Scratch, x: int, members: Ints) -> None:
    """Drop in turn each member that the others separate from x, and write the rest to ``job.pools[x]``."""
    place = ZERO
    while place < len(members):
        y, others = members[place], lists.others[: len(members) - 1]
        for other in range(len(others)):
            no_unroll()
            others[other] = members[other + (other >= place)]
        if job.step == BLANKET:
            subsets = Subsets(others, len(others), len(others), ZERO, _VERDICTS)
        else:  # The subsets of the earlier members were tried before y was admitted.
            subsets = Subsets(others, ZERO + 1, job.max_size, place, _VERDICTS)
        job.weakest[x, y] = 1
        _try_subsets(tester, job, lists, x, members[place : place + 1], subsets)
        if job.weakest[x, y]:
            job.pools[x, y], place = True, place + 1
        else:
            members = members[: _drop(members, place)]


@jit_only
def _try_subsets(
    tester: Tester, job: Job, lists: Scratch, x: int, candidates: Ints, subsets: Subsets
) -> None:
    """Test x against each candidate given each of the `subsets`, by size and then in lexicographic order."""
    places, given, to_test = lists.places, lists.given, lists.to_test
    for size in range(subsets.min_size, min(subsets.max_size, len(subsets.pool)) + 1):
        for member in range(size):
            no_unroll()
            places[member] = member
        more = True
        while more:
            checkpoint()
            if size == 0 or places[size - 1] >= subsets.done:
                for member in range(size):
                    no_unroll()
                    given[member] = subsets.pool[places[member]]
                count = _list_untested(job, x, candidates, given[:size], to_test)
                if count < 0:
                    return
                run_tests(tester, x, given[: size + 1], to_test[:count], job.weakest[x], subsets.ranked)
                for y in to_test[:count]:
                    for member in range(size * (job.step == SEPARATE and job.weakest[x, y] == 0)):
                        no_unroll()
                        job.separators[member, x, y] = 1 + given[member]
            more = _next_subset(places[:size], len(subsets.pool))


@jit_only
def _list_untested(job: Job, x: int, candidates: Ints, given: Ints, out: Ints) -> int:
    """List the candidates that need a test given this set. Return how many, or −1 if all are separated.

    PC asks both ends of an edge to separate it, and the separator of the lower end counts if it finds one. So
    the higher end skips the sets that the lower end tries, and stops once it sees that one has succeeded.
    """
    count, all_separated = 0, True
    for y in candidates:
        tried_by_y, is_given = job.step == SEPARATE and y < x and job.asked[y, x], False
        if job.weakest[x, y] and not (tried_by_y and job.weakest[y, x] == 0):
            for z in given:
                no_unroll()
                tried_by_y, is_given = tried_by_y & job.pools[y, z], is_given | (z == y)
            out[count], count, all_separated = y, count + (not (tried_by_y or is_given)), False
    return -1 if all_separated else count


@jit_only
def _next_subset(places: Ints, choices: int) -> bool:
    """Advance `places` to the next subset of ``range(choices)``, and return whether there is one."""
    for member in range(len(places) - 1, -1, -1):
        if places[member] < choices - len(places) + member:
            places[member] += 1
            for later in range(member + 1, len(places)):
                no_unroll()
                places[later] = places[later - 1] + 1
            return True
    return False


@jit_only
def _list(flags: Bools, out: Ints) -> int:
    """List the variables whose flag is set, and return how many there are."""
    count = 0
    for variable in range(len(flags)):
        no_unroll()
        out[count] = variable
        count += flags[variable]
    return count


@jit_only
def _drop(variables: Ints, place: int) -> int:
    """Remove the entry at `place` by moving the later ones up, and return the new length."""
    for later in range(place + 1, len(variables)):
        no_unroll()
        variables[later - 1] = variables[later]
    return len(variables) - 1
