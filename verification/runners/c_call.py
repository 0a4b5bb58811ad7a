"""One call of a C function: its arguments, the callbacks that it gets, and the checks of what it wrote."""

import ctypes
import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from twinbench.verification.clock import CLOCK
from twinbench.verification.problem import Case
from twinbench.verification.runners.c_signature import SKIP, Parameter
from twinbench.verification.runners.contract import Contract
from twinbench.verification.runners.forms import Kind, Query, Slot
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

_UNWRITTEN = 0xF5
"""Every byte of an output starts so. That is no boolean and no UTF-8, and as a number it is about -7e17 or
-2e260."""
_MARGIN = 1024
"""Bytes on either side of an output that must stay unwritten."""
_MOST_BYTES = 2**32
"""Of one output. A longer one comes from an overflow, or from a variable that was never set."""
_NOTHING = np.zeros(1)
"""What a query that has failed points to."""


class _Output:
    """Memory for one result. Without `margins`, AddressSanitizer watches its ends."""

    def __init__(self, slot: Slot, shape: tuple[int, ...], margins: bool) -> None:
        size, self._margin = math.prod(shape) * slot.kind.dtype.itemsize, _MARGIN * margins
        if min(shape, default=0) < 0 or max((size, *shape)) > _MOST_BYTES:
            raise Breach(Fault.MALFORMED, f"it asked for `{slot.name}` with the impossible shape {shape}")
        self._slot, self._memory = slot, np.full(size + 2 * self._margin, _UNWRITTEN, np.uint8)
        self.array = self._memory[self._margin :][:size].view(slot.kind.dtype).reshape(shape)
        self.address = self._memory.ctypes.data + self._margin

    def expect_margins_unwritten(self) -> None:
        margin, name = self._margin, self._slot.name
        for where, part in (
            ("before the start", self._memory[:margin]),
            ("past the end", self._memory[::-1][:margin]),
        ):
            if part.tobytes().count(_UNWRITTEN) < margin:
                raise Breach(
                    Fault.MALFORMED, f"it wrote {where} of `{name}`, whose shape is {self.array.shape}"
                )

    def written(self) -> np.ndarray:
        width, name = self.array.itemsize, self._slot.name
        bits = self.array.view(f"u{width}")
        unwritten = bits == int.from_bytes(bytes([_UNWRITTEN] * width))
        if unwritten.any():
            place = f" at {np.argwhere(unwritten)[0].tolist()}" if bits.ndim else ""
            raise Breach(Fault.MALFORMED, f"it never wrote `{name}`{place}")
        if self._slot.kind is Kind.BOOL and bits.max(initial=0) > 1:
            raise Breach(
                Fault.MALFORMED, f"`{name}` holds the byte {bits.max()}, which is not a boolean (0 or 1)"
            )
        return self.array


class CCall:
    def __init__(
        self,
        contract: Contract,
        case: Case,
        inputs: Sequence[Parameter],
        outputs: Sequence[Parameter],
        margins: bool,
    ) -> None:
        self._contract, self._margins = contract, margins
        self.seconds_of_ours = 0.0
        """Spent in callbacks, on other work than a query's own."""
        self._raised: BaseException | None = None
        self._kept: list[Any] = []
        """All that the function may hold a pointer to."""
        self._copies: list[tuple[Slot, np.ndarray, bytes]] = []
        self._results: dict[Slot, _Output] = {}
        self._all_outputs: list[_Output] = []
        """Also those that a later call of the same ``new_`` function has replaced."""
        arrays, self._functions = contract.apart(case)
        remaining, values = iter(arrays), list[Any]()
        for (name, form), given in zip(contract.parameters.items(), case, strict=True):
            if isinstance(form, Query):
                values.append(self._callback(partial(self._query, name), _NOTHING.ctypes.data))
            else:
                values += [
                    each for slot in form.slots(name) for each in self._pass(slot, next(remaining), given)
                ]
        self.inputs = [each.ctype(value) for each, value in zip(inputs, values, strict=True)]
        self.outputs = [
            each.ctype(self._callback(partial(self._new, slot), None) if slot.axes else self._new(slot))
            for each, slot in zip(outputs, contract.outputs.slots, strict=True)
        ]

    def collect(self, function: str, counts: bool, status: int) -> Any:
        """The answer, if it `counts`: only the first rank's does."""
        CLOCK.correct(CLOCK.last - self.seconds_of_ours)
        self.raise_what_callbacks_raised()
        for slot, array, before in self._copies:
            if array.tobytes() != before:
                raise Breach(Fault.CHANGED, f"it changed its argument `{slot.name}`")
        for output in self._all_outputs:
            output.expect_margins_unwritten()
        expect_success(status, function)
        if not counts:
            return None
        for slot in self._contract.outputs.slots:
            if slot not in self._results:
                raise Breach(Fault.MALFORMED, f"it never called `new_{slot.name}`")
        return self._contract.answer([self._results[slot].written() for slot in self._contract.outputs.slots])

    def raise_what_callbacks_raised(self) -> None:
        if self._raised:
            raise self._raised

    def reference(self, arguments: Sequence[Any]) -> int:
        """Solve the C `arguments` with the reference, and write its answer through them."""
        try:
            remaining, arrays = iter(arguments), list[np.ndarray]()
            for name, form in self._contract.parameters.items():
                if isinstance(form, Query):
                    next(remaining)
                else:
                    arrays += [_next_array(slot, remaining) for slot in form.slots(name)]
            answer = self._contract.reference(arrays, self._functions, arguments[-1])
            for array, output in zip(answer, remaining, strict=False):
                ctypes.memmove(output(*array.shape) if array.ndim else output, array.tobytes(), array.nbytes)
        except NotImplementedError as reason:
            self._raised = self._raised or reason
            return SKIP
        except BaseException as error:
            self._raised = self._raised or error
            return 1
        return 0

    def _pass(self, slot: Slot, array: np.ndarray, given: Any) -> list[Any]:
        if not slot.axes:
            return [array.item()]
        array = np.ascontiguousarray(array)
        self._kept.append(array)
        if array is not given:  # The solver sees a change only in an argument itself.
            self._copies.append((slot, array, array.tobytes()))
        return [array.ctypes.data, *array.shape]

    def _callback(self, function: Callable[..., Any], on_failure: int | None) -> Callable[..., Any]:
        """C cannot catch an exception, so it is kept until the function returns."""

        def callback(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except BaseException as error:
                if not self._raised:  # The function may crash on what it gets now.
                    print(f"twinbench: {error}", file=sys.stderr)
                self._raised = self._raised or error
                return on_failure

        return callback

    def _new(self, slot: Slot, *shape: int) -> int:
        start = time.perf_counter()
        self._results[slot] = output = _Output(slot, shape, self._margins)
        self._all_outputs.append(output)
        self.seconds_of_ours += time.perf_counter() - start
        return output.address

    def _query(self, name: str, *arguments: Any) -> Any:
        (gives,) = self._contract.queries[name].gives.slots
        if not gives.axes:
            return self._contract.query(name, self._functions[name], arguments).item()
        *numbers, length = arguments
        length[0] = 0
        self._kept.append(array := self._contract.query(name, self._functions[name], numbers).copy())
        length[0] = len(array)
        return array.ctypes.data


def _next_array(slot: Slot, arguments: Iterator[Any]) -> np.ndarray:
    given, *shape = itertools.islice(arguments, 1 + slot.axes)
    if not slot.axes:
        return np.asarray(given)
    array = np.empty(shape, slot.kind.dtype)
    ctypes.memmove(array.ctypes.data, given, array.nbytes)
    return array


def expect_success(status: int, function: str) -> None:
    if status == SKIP:
        raise NotImplementedError(f"{function} returned {SKIP}")
    if status:
        raise Breach(
            Fault.RAISED,
            f"{function} returned the status {status}: it must return 0 on success, or {SKIP} to skip the "
            "input",
        )
