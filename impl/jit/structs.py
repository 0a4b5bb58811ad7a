"""Bundles of arrays that a kernel takes as one pointer.

numba passes a tuple word by word, seven or more for each array, and checks the type of each on every call
from Python. A search makes many calls that count for less time than that takes.

A `Struct` keeps its numbers, and its arrays' addresses and shapes, in one block of words. A kernel reads a
field from there when it needs it. It counts no references, so the struct must outlive the call.
"""

import functools
import zlib
from array import array
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    overload_attribute,
    register_model,
    typeof_impl,
    unbox,
)

from twinbench.impl.jit.internals import private
from twinbench.impl.jit.lowering import WORD

_ATTRIBUTE_TEMPLATE = private("typing.templates:AttributeTemplate")

_SLOT = 4
"""The words of a field: a number, or an address and up to three lengths."""


@dataclass(frozen=True, eq=False)
class Struct:
    """The base of a frozen dataclass of ints, floats, C-ordered arrays and other structs."""

    def __post_init__(self) -> None:
        fields = vars(self)
        kinds, slots = zip(*map(_describe, fields.values()), strict=True)
        kind, memory = _struct_type(type(self).__name__, tuple(fields), kinds), array("q", chain(*slots))
        fields.update(_numba_type_=kind, _memory=memory, _address=memory.buffer_info()[0])


def _describe(value: Any) -> tuple[Any, tuple[int, ...]]:
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return (value.dtype, value.ndim), (value.ctypes.data, *value.shape, 0, 0)[:_SLOT]
    if isinstance(value, Struct):
        return vars(value)["_numba_type_"], (vars(value)["_address"], 0, 0, 0)
    if isinstance(value, float):
        return types.float64, (int(np.float64(value).view(np.int64)), 0, 0, 0)
    return types.int64, (value, 0, 0, 0)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields, self.title = fields, name
        super().__init__(f"{name}{fields}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return f"{self.title}{zlib.crc32(self.name.encode())}", ()


def describes(kind: Any, struct: type[Struct]) -> bool:
    """Whether `kind` is the numba type of an instance of this class."""
    return isinstance(kind, _StructType) and kind.title == struct.__name__


@functools.cache
def _struct_type(name: str, fields: tuple[str, ...], kinds: tuple[Any, ...]) -> _StructType:
    if not _ATTRIBUTE_TEMPLATE:
        for field in fields:
            _overload_field(field)
    typed = (types.Array(from_dtype(k[0]), k[1], "C") if isinstance(k, tuple) else k for k in kinds)
    return _StructType(name, dict(zip(fields, typed, strict=True)))


class _Fields(_ATTRIBUTE_TEMPLATE or object):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        return struct.fields.get(name)


@functools.cache
def _overload_field(name: str) -> None:
    """The public way to give a type an attribute. It compiles a function for each, unlike `_Fields`."""

    def typed(_context: Any, struct: _StructType) -> Any:
        def generate(target: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return _read(target, builder, struct, values[0], name)

        return struct.fields[name](struct), generate

    read = intrinsic(typed)
    overload_attribute(_StructType, name)(
        lambda struct: (lambda struct: read(struct)) if name in struct.fields else None
    )


def _unbox(_kind: _StructType, struct: Any, context: Any) -> Any:
    number = context.pyapi.object_getattr_string(struct, "_address")
    pointer = context.builder.bitcast(context.pyapi.long_as_voidptr(number), WORD.as_pointer())
    context.pyapi.decref(number)
    return NativeValue(pointer)


def _read(target: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    kind, slot = struct.fields[name], _SLOT * list(struct.fields).index(name)

    def word(offset: int, form: Any = WORD) -> Any:
        """Marked as never changing, so that loops keep it in a register."""
        value = builder.load(builder.bitcast(builder.gep(pointer, [WORD(slot + offset)]), form.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if not isinstance(kind, types.Array):
        return word(0, target.get_value_type(kind))
    view, shape = target.make_array(kind)(target, builder), [word(1 + axis) for axis in range(kind.ndim)]
    strides = [WORD(target.get_abi_sizeof(target.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = word(0, view.data.type)
    target.populate_array(view, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()


register_model(_StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer()))
# The dispatcher reads `_numba_type_` by itself, which is faster but undocumented.
typeof_impl.register(Struct)(lambda struct, _: vars(struct)["_numba_type_"])
unbox(_StructType)(_unbox)
if _ATTRIBUTE_TEMPLATE:
    infer_getattr(_Fields)
    lower_getattr_generic(_StructType)(_read)
