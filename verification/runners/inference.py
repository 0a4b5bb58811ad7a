"""The types of a problem that declares none: those of some small inputs, and of the reference's answers."""

import inspect
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

import hypothesis
import numpy as np
from hypothesis.errors import NoSuchExample

from twinbench.verification.gate.plan import examples
from twinbench.verification.inputs import Inputs
from twinbench.verification.problem import Case, Problem, as_case
from twinbench.verification.runners.forms import (
    Array,
    Form,
    Kind,
    Pairs,
    Query,
    Ragged,
    Record,
    Text,
    Types,
    Unfit,
)
from twinbench.verification.solver import copy_of

_SAMPLES = 24
"""Enough that most have edges or rows, while all stay small enough for brute force."""
_SMALL_WORK = 1_000
_KINDS = {"b": Kind.BOOL, "i": Kind.INT, "u": Kind.INT, "f": Kind.REAL}
_CONTAINERS = list, tuple, set, frozenset, bytes


class _Watched:
    """Stands in for an argument that is a function, and notes what it takes and gives."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.calls = function, list[tuple[Case, Any]]()

    def __call__(self, *arguments: Any) -> Any:
        self.calls.append((arguments, result := self.function(*arguments)))
        return result


def types_of(problem: Problem) -> Types:
    """The same problem always gets the same types, since the samples are seeded."""
    reference, cases, answers = problem.contenders[0], [], []
    for sample in _samples(problem):
        case = [_Watched(value) if callable(value) else value for value in sample]
        try:
            answers.append(reference.solve(*map(copy_of, case)))
        except NotImplementedError:
            continue
        except Exception as error:
            raise ValueError(f"the reference of {problem.name} raised {error!r} on {sample!r:.200}") from None
        cases.append(case)
    try:
        if not cases:
            raise Unfit("its reference gives no answer on any small input")
        parameters = tuple(map(_parameter, problem.parameters, zip(*cases, strict=True)))
        return Types(parameters, _form("the answer", answers, records=True), reference.random)
    except Unfit as error:
        raise ValueError(
            f"{problem.name} takes candidates in Python only, because {error}. Other languages can be given "
            "only real numbers, text, arrays, and tuples, sets and dicts of numbers"
        ) from None


def _samples(problem: Problem) -> list[Case]:
    first = problem.properties[0]
    if isinstance(first.inputs, Inputs):
        return list(examples(first.inputs, _SAMPLES, _SMALL_WORK))
    if first.inputs is None:
        return [each.make() for each in first.fixed if not each.large]
    seen: list[Case] = []

    def note(case: Case) -> bool:
        seen.append(case)
        return False

    settings = hypothesis.settings(max_examples=_SAMPLES, database=None, deadline=None, derandomize=False)
    with suppress(NoSuchExample):
        hypothesis.find(first.inputs.map(as_case), note, settings=settings, random=Random(0))
    return seen


def _parameter(name: str, values: Sequence[Any]) -> Form | Query:
    if isinstance(values[0], _Watched):
        return _query(name, values)
    form = _form(f"`{name}`", values)
    dtypes = {each.dtype.name for each in values if isinstance(each, np.ndarray)}
    return replace(form, dtype=dtypes.pop()) if isinstance(form, Array) and len(dtypes) == 1 else form


def _query(name: str, watched: Sequence[_Watched]) -> Query:
    calls = [call for each in watched for call in each.calls]
    if not calls:
        raise Unfit(f"its reference never calls `{name}` on a small input")
    forms = [
        _form(f"an argument of `{name}`", each) for each in zip(*(case for case, _ in calls), strict=True)
    ]
    takes = [form for form in forms if isinstance(form, Array) and not form.axes]
    gives = _form(f"the result of `{name}`", [result for _, result in calls])
    if len(takes) < len(forms) or not isinstance(gives, Array) or gives.axes > 1:
        raise Unfit(f"`{name}` is not a function from numbers to a number or a vector")
    names = [f"argument_{place}" for place in range(len(takes))]
    with suppress(ValueError):  # Compiled functions may have no signature.
        own = list(inspect.signature(watched[0].function).parameters)
        names = own if len(own) == len(names) else names
    return Query(dict(zip(names, takes, strict=True)), gives)


def _form(what: str, values: Sequence[Any], records: bool = False) -> Form:
    """With `records`, tuples that all have one length are so many results, and no array."""
    first = values[0]
    if all(isinstance(each, str) for each in values):
        return Text()
    if all(isinstance(each, Mapping) for each in values):
        if first and all(
            isinstance(key, str) and key and each.keys() == first.keys() for each in values for key in first
        ):
            return Record({key: _form(what, [each[key] for each in values]) for key in first}, keyed=True)
        keys, contents = [list(each) for each in values], [list(each.values()) for each in values]
        return Pairs(_form(f"a key of {what}", keys), _form(f"a value of {what}", contents))
    if (
        records
        and first is not None
        and all(isinstance(each, tuple) and len(each) == len(first) > 0 for each in values)
    ):
        names = getattr(first, "_fields", map(str, range(len(first))))
        return Record({name: _form(what, [each[at] for each in values]) for at, name in enumerate(names)})
    return _array(what, values)


def _array(what: str, values: Sequence[Any]) -> Form:
    filled = [each for each in values if not (isinstance(each, _CONTAINERS) and not each)]
    containers = _containers(filled[0] if filled else values[0])
    try:
        arrays = [np.asarray(list(each) if isinstance(each, Set | bytes) else each) for each in filled]
    except ValueError:  # The rows differ in length.
        arrays = []
    if len(containers) > 1 and (not arrays or containers[1] in (set, frozenset)):
        cells = _array(what, [list(row) for each in filled for row in each])
        if isinstance(cells, Array) and cells.axes == 1:
            return Ragged(cells.kind, *containers[:2])
    if filled and (not arrays or len({each.ndim for each in arrays}) > 1):
        raise Unfit(f"{what} has no fixed number of axes")
    kinds = {_kind(what, each) for each in [each for each in arrays if each.size] or arrays} or {Kind.INT}
    return Array(max(kinds, key=list(Kind).index), arrays[0].ndim if arrays else 1, containers)


def _kind(what: str, array: np.ndarray) -> Kind:
    if array.dtype == object and set(map(type, array.flat)) == {int}:
        return Kind.INT
    if array.dtype.kind == "c":
        raise Unfit(f"{what} holds complex numbers (use an axis of length 2 for their two parts instead)")
    if array.dtype.kind not in _KINDS:
        raise Unfit(f"{what} holds {array.item(0) if array.size else array.dtype!r:.60}")
    return _KINDS[array.dtype.kind]


def _containers(value: Any) -> tuple[type, ...]:
    own = next((each for each in _CONTAINERS if isinstance(value, each)), None)
    if not own:
        return ()
    member = next(iter(value), None)
    return own, *((np.ndarray,) if isinstance(member, np.ndarray) else _containers(member))
