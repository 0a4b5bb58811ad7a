"""512-bit vectors for use inside kernels.

They are plain LLVM vectors, which a processor with narrower registers handles in pieces. LLVM's own
vectoriser does not serve here: the loops are a few vectors long, and its checks and remainders would cost
more than they. No function checks bounds, so arrays end in padding.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from twinbench.impl.alignment import on_cache_line

WORDS = 8
"""The 64-bit words in a vector."""

BITS = 64 * WORDS

WINDOW = 16
"""The entries of a list that `matches` looks at."""

PROBES = 8
"""The values that `matches` looks for."""

signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uint64
"""An unsigned index spares numba its test for a negative one."""

_VECTOR = ir.VectorType(ir.IntType(64), WORDS)
_INT = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    """numba's name for `WORDS` words in a register. The operators ``& | ^ +`` act on each word."""


_lanes = _Lanes("twinbench.lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, place: Sequence[Any], to: Any) -> Any:
    array, index = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _zeros(_typing: Any) -> Any:
    return _lanes(), lambda *_: ir.Constant(_VECTOR, None)


def _load(_typing: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments, _VECTOR), align=8)

    return _lanes(array, types.int64), emit


def _store(_typing: Any, array: Any, _index: Any, _value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, arguments[:2], _VECTOR), align=8)

    return types.void(array, types.int64, _lanes), emit


def _popcounts(_typing: Any, _value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.ctpop.v{WORDS}i64", _VECTOR, *arguments)

    return _lanes(_lanes), emit


def _total(_typing: Any, _value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", ir.IntType(64), *arguments)

    return types.int64(_lanes), emit


def _matches(_typing: Any, entries: Any, _first_entry: Any, probes: Any, _first_probe: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(_INT, WINDOW)
        window = builder.load(_address(context, builder, entries, arguments[:2], kind), align=4)
        first = _address(context, builder, probes, arguments[2:], _INT)
        found = ir.Constant(ir.VectorType(ir.IntType(1), WINDOW), None)
        for probe in range(PROBES):
            value = builder.load(builder.gep(first, [_INT(probe)]))
            alone = builder.insert_element(kind(None), value, _INT(0))
            everywhere = builder.shuffle_vector(alone, alone, kind(None))
            found = builder.or_(found, builder.icmp_unsigned("==", window, everywhere))
        return builder.zext(builder.bitcast(found, ir.IntType(WINDOW)), ir.IntType(64))

    return types.uint64(entries, types.int64, probes, types.int64), emit


def _prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, ir.IntType(8))
        for_reading, into_every_cache, as_data = _INT(0), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_every_cache, as_data)

    return types.void(array, types.int64), emit


def _define(instruction: str, *operators: Callable[[Any, Any], Any]) -> None:
    def typed(_typing: Any, _left: Any, _right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _c, builder, _s, pair: getattr(builder, instruction)(*pair)

    apply = intrinsic(typed)

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None

    for each in operators:
        overload(each, strict=False)(choose)


_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor, operator.ixor)
_define("add", operator.add, operator.iadd)

zeros: Callable[[], Any] = intrinsic(_zeros)

load: Callable[[np.ndarray, int], Any] = intrinsic(_load)
"""The vector that starts at a flat index of a contiguous array of words."""

store: Callable[[np.ndarray, int, Any], None] = intrinsic(_store)

popcounts: Callable[[Any], Any] = intrinsic(_popcounts)
"""The set bits of each word."""

total: Callable[[Any], int] = intrinsic(_total)
"""The sum of the words."""

matches: Callable[[np.ndarray, int, np.ndarray, int], np.uint64] = intrinsic(_matches)
"""Bit i of ``matches(entries, a, probes, b)`` is set if ``entries[a + i]`` is in ``probes[b : b + PROBES]``.

Both arrays hold 32-bit integers.
"""

prefetch: Callable[[np.ndarray, int], None] = intrinsic(_prefetch)
"""Starts to bring an entry into the cache. Any index is safe."""


def aligned(words: int) -> np.ndarray:
    """Zeroed words that start on a cache line, so that no vector straddles two."""
    return on_cache_line(np.zeros, np.uint64, words)
