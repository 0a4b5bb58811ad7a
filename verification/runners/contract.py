"""What a runner in another language knows of its problem."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from twinbench.verification.problem import Case
from twinbench.verification.runners.call import Refusal
from twinbench.verification.runners.forms import ANSWER, Form, Query, TooLarge, Types, Unfit, Values
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault


class Contract:
    """Takes a problem's arguments apart into arrays, and puts its answer together from arrays."""

    def __init__(self, problem: str, parameters: tuple[str, ...], types: Types) -> None:
        self.problem, self.seeded = problem, types.seeded
        self.parameters = dict(zip(parameters, types.parameters, strict=True))
        self.inputs = Values({name: each for name, each in self.parameters.items() if isinstance(each, Form)})
        self.queries = {name: each for name, each in self.parameters.items() if isinstance(each, Query)}
        self.outputs = Values({ANSWER: types.answer})
        self.names = [
            name
            for parameter, form in self.parameters.items()
            for name in (
                [parameter] if isinstance(form, Query) else [slot.name for slot in form.slots(parameter)]
            )
        ]
        """Of the input slots and the queries, in the order of a call."""

    def apart(self, case: Case) -> tuple[list[np.ndarray], dict[str, Callable[..., Any]]]:
        """The arrays of the input slots, and the functions among the arguments."""
        named = dict(zip(self.parameters, case, strict=True))
        functions = {name: named.pop(name) for name in self.queries}
        return self._arrays(self.inputs, *named.values()), functions

    def answer(self, arrays: Sequence[np.ndarray]) -> Any:
        try:
            return self.outputs.values(arrays)[0]
        except Unfit as error:
            raise Breach(Fault.MALFORMED, str(error)) from None

    def query(self, name: str, function: Callable[..., Any], arrays: Sequence[Any]) -> np.ndarray:
        """What `function`, the argument `name`, gives for the numbers in `arrays`."""
        query = self.queries[name]
        return self._arrays(query.gives, function(*self._values(name, query.takes, arrays)))[0]

    def reference(
        self, arrays: Sequence[np.ndarray], functions: Mapping[str, Any], seed: int
    ) -> list[np.ndarray]:
        """The output slots of the reference's answer, for a starter."""
        from twinbench.verification.catalogue import reference  # Ranks seldom need the suites.

        named = dict(zip(self.inputs.forms, self._values("reference", self.inputs, arrays), strict=True))
        case = [{**named, **functions}[name] for name in self.parameters]
        return self._arrays(
            self.outputs, reference(self.problem)(*case, **{"seed": seed} if self.seeded else {})
        )

    def _arrays(self, slots: Values, *values: Any) -> list[np.ndarray]:
        try:
            return slots.arrays(*values)
        except TooLarge as error:
            raise NotImplementedError(str(error)) from None
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise Refusal(
                f"{self.problem} does not keep to the types that its small inputs have: {error}. Its inputs "
                "and its reference must give the same types at every size"
            ) from None

    @staticmethod
    def _values(called: str, slots: Values, arrays: Sequence[Any]) -> list[Any]:
        try:
            return slots.values(arrays)
        except Unfit as error:
            raise Breach(Fault.WRONG, f"it called `{called}` wrongly: {error}") from None
