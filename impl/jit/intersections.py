"""Comparisons of all lanes against all, on vectors of 16 uint32, for intersecting short sets.

AVX-512 has an instruction for each, which LLVM never chooses by itself. Other processors get plain
comparisons.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from twinbench.impl.jit.lowering import WORD, address, call, repeat, shuffle
from twinbench.impl.jit.processor import FEATURES, PROCESSOR
from twinbench.impl.jit.vector_type import VectorType
from twinbench.impl.jit.vectors import gives_vector

_SET = VectorType(types.uint32, 16)

HAS_FAST_INTERSECT = PROCESSOR.startswith("znver") and "+avx512vp2intersect" in FEATURES
"""Whether one fast instruction intersects two vectors. Intel's is slower than doing without."""

PROBES = _SET.lanes if HAS_FAST_INTERSECT else _SET.lanes // 2
"""The number of values that `is_among` looks for."""


def _equal_to_any(builder: Any, vector: Any, others: list[Any]) -> Any:
    return reduce(builder.or_, (builder.icmp_unsigned("==", vector, other) for other in others))


@gives_vector(lambda vector: _SET.mask if vector == _SET else None)
def repeated_lanes(builder: Any, vector: Any) -> Any:
    """A mask that holds in at least one of any two lanes that are equal, and in no lane that is unique."""
    if "+avx512cd" in FEATURES:
        earlier = call(builder, "llvm.x86.avx512.conflict.d.512", vector.type, vector)
        return builder.icmp_unsigned("!=", earlier, vector.type(None))
    lanes = list(range(_SET.lanes))
    turns = (lanes[turn:] + lanes[:turn] for turn in range(1, _SET.lanes // 2 + 1))
    return _equal_to_any(builder, vector, [shuffle(builder, vector, vector, picks) for picks in turns])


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
    return _equal_to_any(builder, vector, [repeat(builder, builder.load(at), _SET.lanes) for at in places])
