"""The searches of the learners that rest on tests. Each is one variable's job, and runs whole in a kernel."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.bayesnet.independence import Tests, test
from twinbench.impl.jit.decorators import inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct

PAIRS, CUTS, BLANKETS, NEIGHBOURS = range(4)
"""The searches."""

_FIRST_FEW = 4
"""Variables come by strength, so the next member of a blanket is most often among the next few."""

_STRENGTHS, _VERDICTS = cast(bool, np.True_), cast(bool, np.False_)


@dataclass(frozen=True)
class Job(Struct):
    """What a search is told, and what it finds. Row x of each matrix belongs to the variable x."""

    search: int
    least: int
    most: int
    """The sizes of the sets to try."""
    weakest: Floats
    """The least strength of each pair's tests so far. A pair at 0 is tested no more."""
    pools: Bools
    """For `CUTS`, the variables that sets are drawn from. Blankets and neighbours are written here."""
    asked: Bools
    """For `CUTS`, the pairs to separate."""
    separators: NDArray[np.uint16]
    """From `CUTS`, ``[member, x, y]``: 1 + each member of the first set that separates a pair, then zeros."""
    orders: Ints
    """For `BLANKETS`, the other variables, strongest first."""


class Sets(NamedTuple):
    """The subsets of a pool with `least` to `most` members, but for those within its first `met`."""

    pool: Ints
    least: int
    most: int
    met: int
    ranked: bool
    """Whether the strengths of the tests matter, or only their verdicts."""


@py_callable
def search(tests: Tests, job: Job, variables: Ints) -> None:
    """Run the job's search for each of `variables`. All share a kernel, to compile the tests once."""
    first, second, third = tests.tools.lists[0], tests.tools.lists[1], tests.tools.lists[2]
    for x in variables:
        if job.search <= CUTS:
            sets = Sets(second[: _list(job.pools[x], second)], job.least, job.most, ZERO, job.search == PAIRS)
            _screen(tests, job, x, first[: _list(job.asked[x], first)], sets)
            continue
        if job.search == BLANKETS:
            members = _grow(tests, job, x, first)
        else:
            members = _admit(tests, job, x, first, second, third)
        _shrink(tests, job, x, members, second)


@inlined
def _grow(tests: Tests, job: Job, x: int, members: Ints) -> Ints:
    """Go round the other variables, and admit each that depends on x given the members, until none does."""
    ring, size, start, turned_down, few = job.orders[x], ZERO, ZERO, 0, _FIRST_FEW
    while turned_down < len(ring):
        start %= len(ring)
        batch = ring[start : start + min(few, len(ring) - turned_down)]
        for y in batch:
            no_unroll()
            job.weakest[x, y] = 1
        _screen(tests, job, x, batch, Sets(members[:size], size, size, ZERO, _VERDICTS))
        turned_down, few = turned_down + len(batch), min(4 * few, len(ring))
        for y in batch:
            if job.weakest[x, y]:
                members[size] = y
                ring, size, turned_down, few = ring[: _drop(ring, start)], size + 1, 0, _FIRST_FEW
                break
            start += 1
    return members[:size]


@inlined
def _admit(tests: Tests, job: Job, x: int, members: Ints, candidates: Ints, met: Ints) -> Ints:
    """Admit the candidate whose weakest test is strongest, until none is left.

    More tests only weaken a candidate. So all meet each new member alone, which ends most of them, and only
    the strongest meets the larger sets: until it has, no other's turn can come.
    """
    weakest, size, left = job.weakest[x], ZERO, candidates[: _list(job.asked[x], candidates)]
    for y in left:
        no_unroll()
        met[y] = 0
    while len(left):
        best = ZERO
        for place in range(len(left)):
            no_unroll()
            if weakest[left[place]] > weakest[left[best]]:
                best = place
        y = left[best]
        if weakest[y] == 0:
            break
        if met[y] < size:
            _screen(
                tests,
                job,
                x,
                left[best : best + 1],
                Sets(members[:size], ZERO + 2, job.most, met[y], _STRENGTHS),
            )
            met[y] = size
        else:
            members[size], left, size = y, left[: _drop(left, best)], size + 1
            _screen(
                tests, job, x, left, Sets(members[:size], ZERO + 1, min(job.most, 1), size - 1, _STRENGTHS)
            )
    return members[:size]


@inlined
def _shrink(tests: Tests, job: Job, x: int, members: Ints, room: Ints) -> None:
    """Drop, in turn, each member that the others separate from x. A neighbour has met the earlier ones."""
    place = ZERO
    while place < len(members):
        y, others = members[place], room[: len(members) - 1]
        for other in range(len(others)):
            no_unroll()
            others[other] = members[other + (other >= place)]
        sets = Sets(others, ZERO + 1, job.most, place, _VERDICTS)
        if job.search == BLANKETS:
            sets = Sets(others, len(others), len(others), ZERO, _VERDICTS)
        job.weakest[x, y] = 1
        _screen(tests, job, x, members[place : place + 1], sets)
        if job.weakest[x, y]:
            job.pools[x, y], place = True, place + 1
        else:
            members = members[: _drop(members, place)]


@jit_only
def _screen(tests: Tests, job: Job, x: int, candidates: Ints, sets: Sets) -> None:
    """Test x against each candidate, given each of `sets` by size and then in lexicographic order."""
    chosen, given, wanted = tests.tools.lists[3], tests.tools.lists[4], tests.tools.lists[5]
    for size in range(sets.least, min(sets.most, len(sets.pool)) + 1):
        for member in range(size):
            no_unroll()
            chosen[member] = member
        more = True
        while more:
            checkpoint()
            if size == 0 or chosen[size - 1] >= sets.met:
                for member in range(size):
                    no_unroll()
                    given[member] = sets.pool[chosen[member]]
                count = _choose(job, x, candidates, given[:size], wanted)
                if count < 0:
                    return
                test(tests, x, given[: size + 1], wanted[:count], job.weakest[x], sets.ranked)
                for y in wanted[:count]:
                    for member in range(size * (job.search == CUTS and job.weakest[x, y] == 0)):
                        no_unroll()
                        job.separators[member, x, y] = 1 + given[member]
            more = _next_subset(chosen[:size], len(sets.pool))


@jit_only
def _choose(job: Job, x: int, candidates: Ints, given: Ints, wanted: Ints) -> int:
    """List the candidates to test given this set, and return how many; or −1 if all are separated.

    Where both ends of a pair are asked to cut it, the lower one's separator counts. So the higher end skips
    the sets that the lower one tries, and stops once it sees that the lower one has succeeded.
    """
    count, settled = 0, True
    for y in candidates:
        shared, inside = job.search == CUTS and y < x and job.asked[y, x], False
        if job.weakest[x, y] and not (shared and job.weakest[y, x] == 0):
            for z in given:
                no_unroll()
                shared, inside = shared & job.pools[y, z], inside | (z == y)
            wanted[count], count, settled = y, count + (not (shared or inside)), False
    return -1 if settled else count


@jit_only
def _next_subset(chosen: Ints, choices: int) -> bool:
    """Step to the next subset in lexicographic order, if there is one."""
    for member in range(len(chosen) - 1, -1, -1):
        if chosen[member] < choices - len(chosen) + member:
            chosen[member] += 1
            for later in range(member + 1, len(chosen)):
                no_unroll()
                chosen[later] = chosen[later - 1] + 1
            return True
    return False


@jit_only
def _list(flags: Bools, room: Ints) -> int:
    """List the variables whose flag is set, and return how many."""
    count = 0
    for variable in range(len(flags)):
        no_unroll()
        room[count] = variable
        count += flags[variable]
    return count


@jit_only
def _drop(variables: Ints, place: int) -> int:
    """Close the gap at `place`, and return the new length."""
    for later in range(place + 1, len(variables)):
        no_unroll()
        variables[later - 1] = variables[later]
    return len(variables) - 1
