"""The numba type of a SIMD vector, and its operators. `vectors` has the functions, and says how to use them.

A vector is one of LLVM's portable vectors, of any number of lanes of one dtype. A mask, which a comparison
gives, is a vector of booleans. As in NumPy, a number beside a vector is put in every lane. Unlike NumPy, it
takes the vector's dtype, and two vectors must have the same type: nothing is widened unasked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from twinbench.impl.jit.lowering import BIT, call, repeat, unpacked


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_scalar(self.dtype), self.lanes)

    @property
    def is_float(self) -> bool:
        return isinstance(self.dtype, types.Float)

    @property
    def mask(self) -> "VectorType":
        return VectorType(types.boolean, self.lanes)


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _scalar(dtype: Any) -> Any:
    others = {types.float64: ir.DoubleType(), types.float32: ir.FloatType(), types.boolean: BIT}
    return others.get(dtype) or ir.IntType(dtype.bitwidth)


def _is_signed(dtype: Any) -> bool:
    return isinstance(dtype, types.Integer) and bool(dtype.signed)


def common_type(*kinds: Any) -> VectorType | None:
    """The one type of the vectors among `kinds`, if all the others are numbers that its lanes can take."""
    vectors = {kind for kind in kinds if isinstance(kind, VectorType)}
    if len(vectors) != 1:
        return None
    vector = vectors.pop()
    numbers = (types.Integer, types.Float) if vector.is_float else types.Integer
    return vector if all(kind == vector or isinstance(kind, numbers) for kind in kinds) else None


def converted(builder: Any, value: Any, source: Any, target: Any) -> Any:
    """An LLVM number or vector of the dtype `source`, cast as C would to the dtype `target`."""
    is_vector, scalar = isinstance(value.type, ir.VectorType), _scalar(target)
    old = value.type.element if is_vector else value.type
    if isinstance(source, types.Float) and isinstance(target, types.Float):
        cast = builder.fpext if target == types.float64 else builder.fptrunc
    elif isinstance(source, types.Float):
        cast = builder.fptosi if _is_signed(target) else builder.fptoui
    elif isinstance(target, types.Float):
        cast = builder.sitofp if _is_signed(source) else builder.uitofp
    else:
        cast = (
            builder.trunc
            if scalar.width < old.width
            else builder.sext
            if _is_signed(source)
            else builder.zext
        )
    return cast(value, ir.VectorType(scalar, value.type.count) if is_vector else scalar)


def broadcast(builder: Any, value: Any, source: Any, vector: VectorType) -> Any:
    """`value`, of the numba type `source`, as a `vector`."""
    if source == vector:
        return value
    return repeat(builder, converted(builder, value, source, vector.dtype), vector.lanes)


def compare(builder: Any, symbol: str, left: Any, right: Any, vector: VectorType) -> Any:
    """The mask of ``left SYMBOL right``. As for floats in Python, only ``!=`` holds of a NaN."""
    if vector.is_float:
        return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, left, right)
    return (builder.icmp_signed if _is_signed(vector.dtype) else builder.icmp_unsigned)(symbol, left, right)


def suffix(vector: Any) -> str:
    """How the name of an LLVM intrinsic ends for this LLVM vector type."""
    return f"v{vector.count}{vector.element.intrinsic_name}"


def lanewise(builder: Any, name: str, *values: Any) -> Any:
    """Call the intrinsic ``llvm.NAME`` on LLVM vectors of one type."""
    return call(builder, f"llvm.{name}.{suffix(values[0].type)}", values[0].type, *values)


_INSTRUCTIONS = {
    # For floats, for signed integers, and for unsigned ones and masks.
    (operator.add, operator.iadd): ("fadd", "add", "add"),
    (operator.sub, operator.isub): ("fsub", "sub", "sub"),
    (operator.mul, operator.imul): ("fmul", "mul", "mul"),
    (operator.truediv, operator.itruediv): ("fdiv", None, None),
    (operator.and_, operator.iand): (None, "and_", "and_"),
    (operator.or_, operator.ior): (None, "or_", "or_"),
    (operator.xor, operator.ixor): (None, "xor", "xor"),
    (operator.lshift, operator.ilshift): (None, "shl", "shl"),
    (operator.rshift, operator.irshift): (None, "ashr", "lshr"),
    (operator.neg,): ("fneg", "neg", "neg"),
    (operator.invert,): (None, "not_", "not_"),
}
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.eq: "==",
    operator.ne: "!=",
    operator.ge: ">=",
    operator.gt: ">",
}


def _define(function: Any, instructions: tuple[str | None, ...]) -> None:
    def instruction(vector: VectorType) -> Any:
        return instructions[0 if vector.is_float else 1 if _is_signed(vector.dtype) else 2]

    def result(*kinds: Any) -> VectorType | None:
        vector = common_type(*kinds)
        if vector is None or not instruction(vector):
            return None
        return vector.mask if function in _COMPARISONS else vector

    def generate(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = common_type(*signature.args)
        assert vector is not None
        operands = [
            broadcast(builder, unpacked(target, builder, kind, value), kind, vector)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        if function in _COMPARISONS:
            return compare(builder, instruction(vector), operands[0], operands[1], vector)
        return getattr(builder, instruction(vector))(*operands)

    if function in (operator.neg, operator.invert):
        type_callable(function)(lambda _: lambda operand: result(operand))
        lower_builtin(function, VectorType)(generate)
        return
    type_callable(function)(lambda _: lambda left, right: result(left, right))
    for pair in (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType):
        lower_builtin(function, *pair)(generate)


for _functions, _instructions in _INSTRUCTIONS.items():
    for _function in _functions:
        _define(_function, _instructions)
for _comparison, _symbol in _COMPARISONS.items():
    _define(_comparison, (_symbol,) * 3)
