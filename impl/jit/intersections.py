"""Comparisons of all lanes against all, on vectors of uint32, for intersecting short sets.

AVX-512 has an instruction for it, which LLVM never chooses by itself. Other processors get plain
comparisons.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from twinbench.impl.jit.lowering import WORD, address, call, repeat
from twinbench.impl.jit.processor import FEATURES, PROCESSOR
from twinbench.impl.jit.vector_type import VectorType
from twinbench.impl.jit.vectors import gives_vector

HAS_FAST_INTERSECT = PROCESSOR.startswith("znver") and "+avx512vp2intersect" in FEATURES
"""Whether one fast instruction intersects two vectors. Intel's is slower than doing without."""

SET_LANES = 16 if "+avx512f" in FEATURES else 8
"""The lanes of the vector that `is_among` takes. It fills one register of AVX-512 or of AVX2."""

PROBES = 16 if HAS_FAST_INTERSECT else 8
"""The number of values that `is_among` looks for."""

_SET = VectorType(types.uint32, SET_LANES)


def _equal_to_any(builder: Any, vector: Any, others: list[Any]) -> Any:
    return reduce(builder.or_, (builder.icmp_unsigned("==", vector, other) for other in others))


@gives_vector(lambda vector, probes, _: _SET.mask if vector == _SET and probes.dtype == _SET.dtype else None)
def is_among(builder: Any, vector: Any, probes: Any, first: Any) -> Any:
    """The mask of the lanes whose value is in ``probes[first : first + PROBES]``."""
    if HAS_FAST_INTERSECT:
        wanted = builder.load(address(builder, probes, first, to=vector.type), align=1)
        masks = ir.LiteralStructType([_SET.mask.llvm] * 2)
        return builder.extract_value(
            call(builder, "llvm.x86.avx512.vp2intersect.d.512", masks, vector, wanted), 0
        )
    places = (address(builder, probes, builder.add(first, WORD(probe))) for probe in range(PROBES))
    return _equal_to_any(builder, vector, [repeat(builder, builder.load(at), SET_LANES) for at in places])
