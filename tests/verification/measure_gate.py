"""Measures the gate at its default effort, on the kept candidates and on mutants of the right ones.

``make measure-gate`` runs it. The exit status is 1 after a false alarm, or a miss that is not a known one.
"""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from tests.verification.kept import FOLDER, KNOWN_MISSES, kept
from twinbench.verification.candidate import candidate
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify


def verdict_on(written, **terms):
    with Child() as child:
        return verify(written.problem, candidate(written.name), Terms(**terms), child)


def measure_kept(candidates, seed):
    """Return whether every verdict was right, but for the known misses."""
    seconds, errors = {True: [], False: []}, {True: [], False: []}
    for each in candidates:
        verdict = verdict_on(each, seed=seed)
        seconds[each.is_right].append(verdict.seconds)
        if verdict.passed != each.is_right:
            errors[each.is_right].append(str(each))
        mark = "ok" if verdict.passed == each.is_right else "FALSE ALARM" if each.is_right else "MISS"
        print(f"{mark} {each} in {verdict.seconds:.1f} s: {verdict.summary}", flush=True)
    for is_right, words in (False, "wrong candidates passed"), (True, "right candidates failed"):
        if times := seconds[is_right]:
            print(
                f"{len(errors[is_right])} of {len(times)} {words}. "
                f"The median took {statistics.median(times):.1f} s, and the slowest {max(times):.1f} s."
            )
    return not errors[True] and set(errors[False]) <= set(KNOWN_MISSES)


def measure_mutants(rights, count, long_effort, seed):
    from tests.verification.mutants import mutant_of

    random, outcomes = Random(seed), Counter()
    while outcomes.total() < count:
        with tempfile.TemporaryDirectory() as folder:
            right = random.choice(rights)
            if made := mutant_of(right, random, Path(folder, "mutant")):
                outcome = outcome_of(made[0], long_effort, seed)
                outcomes[outcome] += 1
                print(f"{outcome}: {right}: {made[1]}", flush=True)
    caught, missed = outcomes["caught"], outcomes["missed"]
    print(f"The default effort caught {caught} of {caught + missed} mutants that are known to be wrong.")
    print(f"A further {outcomes['alike']} passed at effort {long_effort:g} too.")


def outcome_of(mutant, long_effort, seed):
    try:
        if not verdict_on(mutant, seed=seed, explain=False).passed:
            return "caught"
    except ValueError:
        return "not importable"
    return (
        "alike" if verdict_on(mutant, seed=seed + 1, effort=long_effort, explain=False).passed else "missed"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER, help="of candidates")
    parser.add_argument("--only", default="", metavar="TEXT", help="candidates whose names hold this")
    parser.add_argument("--no-kept", action="store_true", help="only mutants")
    parser.add_argument("--mutants", type=int, default=100, metavar="N")
    parser.add_argument("--long-effort", type=float, default=4, help="for mutants that pass at the default")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    candidates = [each for each in kept(arguments.folder.resolve()) if arguments.only in str(each)]
    all_right = arguments.no_kept or measure_kept(candidates, arguments.seed)
    if arguments.mutants and (rights := [each for each in candidates if each.is_right]):
        measure_mutants(rights, arguments.mutants, arguments.long_effort, arguments.seed)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
