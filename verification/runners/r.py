"""Runs an R function. ``serve.R`` is the program that speaks the protocol for it."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from twinbench.verification.runners.call import Refusal
from twinbench.verification.runners.forms import EXACT_IN_A_DOUBLE, Kind, Slot
from twinbench.verification.runners.literals import numbers_in
from twinbench.verification.runners.program import Program
from twinbench.verification.runners.protocol import Value

_MOST_INTEGER = 2**31 - 1
"""R's integers have 32 bits, and the least of those stands for NA."""


def has_r() -> bool:
    return shutil.which("Rscript") is not None


class RFunction(Program):
    order = "F"

    @property
    def mostly_untimed(self) -> bool:
        """The function runs on the clock alone, and the rest is ``serve.R``'s own work."""
        return False

    def code(self) -> Any:
        return numbers_in([self._source.folder / self._source.place])

    def _command(self) -> list[str]:
        if not has_r():
            raise Refusal("Rscript is not installed: install R, such as conda-forge's or Debian's r-base")
        file = (self._source.folder / self._source.place).resolve(strict=True)
        names = [slot.name for slot in self._contract.outputs.slots]
        count = len(self._contract.names)
        server = Path(__file__).with_name("serve.R")
        return ["Rscript", str(server), str(file), self._source.function_name, str(count), *names]

    def _value(self, slot: Slot, array: np.ndarray) -> Value:
        """Whole numbers are R's integers if they all fit, and else doubles, but are never rounded."""
        value = super()._value(slot, array)
        if slot.kind is Kind.TEXT and not array.all():
            raise NotImplementedError(f"`{slot.name}` holds a null character, which R's strings cannot hold")
        if slot.kind is not Kind.INT:
            return value
        largest = max(int(array.max()), -int(array.min())) if array.size else 0
        if largest >= EXACT_IN_A_DOUBLE:
            raise NotImplementedError(
                f"`{slot.name}` holds a number beyond 2^53, which R cannot represent exactly"
            )
        return value._replace(type="int32" if largest <= _MOST_INTEGER else Kind.REAL)
