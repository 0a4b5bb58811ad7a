"""Lets Ctrl-C end a long kernel, on every thread that works for the interrupted call.

Python runs a signal's handler only between its own instructions, and only on the main thread. So a long loop
calls `checkpoint`, which in a kernel goes back to Python about 15 times a second. There the main thread runs
any handlers, and a helper learns whether its caller has given up. An exception leaves through the kernel.
"""

import logging
import sys
import time
from contextvars import ContextVar
from threading import Event
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from twinbench.impl.jit.internals import private, say_once, unsupported
from twinbench.impl.jit.lowering import BIT, INT, WORD, call, declared

callers_gave_up: ContextVar[tuple[Event, ...]] = ContextVar("callers_gave_up", default=())
"""An event for each of the nested calls that this thread helps."""

_CLOCK = 6 if sys.platform == "linux" else time.CLOCK_MONOTONIC
"""Linux's CLOCK_MONOTONIC_COARSE, which Python does not name, takes a quarter of the time to read."""

_TICK_BITS = 26
"""A tick is 2²⁶ nanoseconds. To take the GIL from a busy thread can cost 5 ms, so it should be no shorter."""

_SLOT_BITS, _GOLDEN = 8, 0x9E3779B97F4A7C15
"""Compiled code has no thread-local storage, so a thread keeps its last tick at a hash of its identity."""


class Abandoned(BaseException):
    """The call that this thread was helping has failed, or was interrupted."""


def checkpoint() -> None:
    """Raise if the work should stop. Call it from Python or from any kernel, where it takes about 10 ns.

    numba frees nothing when an exception leaves a kernel, so prefer one that does not allocate.
    """
    for event in callers_gave_up.get():
        if event.is_set():
            raise Abandoned


type_callable(checkpoint)(lambda _: lambda: types.none)


@lower_builtin(checkpoint)  # type: ignore[untyped-decorator]
def _checkpoint_in_kernel(target: Any, builder: Any, _signature: Any, _values: Any) -> Any:
    if not _can_poll(target):
        say_once(logging.WARNING, unsupported("Ctrl-C takes effect only when a kernel returns"))
        return target.get_dummy_value()
    poll = declared(builder.module, "checkpoint", BIT)
    if poll.is_declaration:
        _define_poll(target, poll)
    with builder.if_then(builder.call(poll, []), likely=False):
        target.call_conv.return_exc(builder)
    return target.get_dummy_value()


def _can_poll(target: Any) -> bool:
    """Whether numba has the private methods that call Python, and pass its exception on."""
    python = private("pythonapi:PythonAPI")
    needed = "gil_ensure", "gil_release", "serialize_object", "unserialize", "call_function_objargs", "decref"
    passes_exceptions = hasattr(getattr(target, "call_conv", None), "return_exc")
    return passes_exceptions and hasattr(target, "get_python_api") and all(hasattr(python, n) for n in needed)


def _is_null(builder: Any, pointer: Any) -> Any:
    return builder.icmp_unsigned("==", pointer, pointer.type(None))


def _define_poll(target: Any, poll: Any) -> None:
    """It calls `checkpoint` in Python if a tick has passed, and returns whether that raised."""
    poll.linkage = "internal"
    poll.attributes.add("noinline")
    builder = ir.IRBuilder(poll.append_basic_block())
    tick, last = _tick(builder), _last_tick(builder)
    with builder.if_then(builder.icmp_unsigned("==", tick, builder.load(last)), likely=True):
        builder.ret(BIT(0))
    builder.store(tick, last)
    python = target.get_python_api(builder)
    gil = python.gil_ensure()
    function = python.unserialize(python.serialize_object(checkpoint))
    with builder.if_then(_is_null(builder, function), likely=False):  # Unpickling runs handlers too.
        python.gil_release(gil)
        builder.ret(BIT(1))
    result = python.call_function_objargs(function, [])
    python.decref(function)
    python.decref(result)
    python.gil_release(gil)
    builder.ret(_is_null(builder, result))


def _tick(builder: Any) -> Any:
    now = builder.alloca(WORD, 2)
    call(builder, "clock_gettime", INT, INT(_CLOCK), now)
    seconds, nanoseconds = builder.load(now), builder.load(builder.gep(now, [INT(1)]))
    return builder.lshr(builder.add(builder.mul(seconds, WORD(10**9)), nanoseconds), WORD(_TICK_BITS))


def _last_tick(builder: Any) -> Any:
    """A pointer to this thread's slot. Two threads that share a slot each get some of the ticks."""
    table = ir.GlobalVariable(builder.module, ir.ArrayType(WORD, 1 << _SLOT_BITS), "last_ticks")
    table.linkage, table.initializer = "internal", table.value_type(None)
    mixed = builder.mul(call(builder, "PyThread_get_thread_ident", WORD), WORD(_GOLDEN))
    return builder.gep(table, [INT(0), builder.lshr(mixed, WORD(64 - _SLOT_BITS))])
