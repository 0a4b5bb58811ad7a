"""Runs any program that speaks the protocol in ``docs/languages.md``. It stays alive between calls."""

import os
import select
import subprocess
import time
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from twinbench.verification.child import cause_of_death, kill_all
from twinbench.verification.clock import CLOCK
from twinbench.verification.problem import Case
from twinbench.verification.runners import protocol
from twinbench.verification.runners.call import Call, Refusal, Runner
from twinbench.verification.runners.forms import Kind, Slot
from twinbench.verification.runners.literals import numbers_in
from twinbench.verification.runners.protocol import Broken, Message, Order, Value
from twinbench.verification.runners.source import Source
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

_STARTING = 60
"""Seconds for a program to say hello."""
_NOTICEABLE = 0.005
"""Seconds off the clock that waking a process does not explain."""
_LAUNCHERS = "mpiexec", "mpirun", "srun"
_SIGNS_OF_MPI = {"comm", "Rmpi", "pbdMPI"}
_NO_RANKS = "it uses MPI, but only a candidate in Python, C or C++ can take `comm` and be tried on ranks"
_KINDS_OF_OPTIONS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.REAL}


class Program(Runner):
    order: Order = "C"
    """Of the cells of a matrix in a message."""

    def __init__(self, source: Source) -> None:
        assert source.contract
        self._source, self._contract = source, source.contract
        self._process: subprocess.Popen[bytes] | None = None
        self._functions: Mapping[str, Any] = {}
        self._seed = 0
        self._is_first_call = True
        self._waited: dict[str, float] = {}
        """For each kind of reply, the seconds from the end of the last request to the reply's first byte."""
        self._shapes: list[tuple[int, ...]] = []
        self._untimed: list[float] = []
        """The seconds off the clock of the last two calls on inputs of those shapes. One may be unlucky."""
        self._timed = 0.0
        words = self._start()
        self.keywords = [word for word in words if word.isidentifier() and word != "prepare"]
        self._prepares = "prepare" in words

    @property
    def prepares(self) -> bool:
        return self._prepares

    @property
    def mostly_untimed(self) -> bool:
        """Whether the last input took it longer off the clock than on it. A declared prepare step is apart.

        Nothing can keep a program from working before ``ready`` or after ``done``, so its times say so.
        """
        return min(self._untimed, default=0.0) > max(_NOTICEABLE, self._timed)

    def code(self) -> Any:
        return numbers_in(self._source.folder / word for word in self._command() if len(word) < 200)

    def tools(self) -> dict[str, str]:
        words = self._hello() if self._process else self._start()
        return {name: version for name, _, version in (word.partition("=") for word in words) if version}

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        if not self._process:
            self._start()
        arrays, self._functions = self._contract.apart(case)
        self._seed = options.get("seed", 0)
        encoded = map(self._value, self._contract.inputs.slots, arrays)
        values = [
            Value(name, "function", None) if name in self._functions else next(encoded)
            for name in self._contract.names
        ]
        if (shapes := [array.shape for array in arrays]) != self._shapes:
            self._shapes, self._untimed = shapes, []
        values += [self._option(*each) for each in options.items()]
        self._untimed_exchange("input", "ready", values)
        if self._is_first_call:  # A program that says `done` unasked would seem to take no time.
            self._is_first_call = False
            self._untimed_exchange("hello", "hello")
        return Call(partial(self._exchange, "solve", "done"), self._collect)

    def _collect(self, _done: Message) -> Any:
        arrays = self._untimed_exchange("answer", "answer").arrays
        untimed = self._waited["answer"] + self._waited["ready"] * (not self._prepares)
        self._untimed, self._timed = [*self._untimed[-1:], untimed], CLOCK.last
        return self._contract.answer(arrays)

    def _untimed_exchange(self, request: str, wanted: str, values: Iterable[Value] = ()) -> Message:
        """Here there is time to notice a reply that is shorter or longer than it says."""
        preparing = request == "input" and self._prepares
        CLOCK.note = "it was preparing" if preparing else f"its reply to `{request}` was missing or too short"
        try:
            reply = self._exchange(request, wanted, values)
        finally:
            CLOCK.note = ""
        os.set_blocking(self._replies.fileno(), False)
        surplus = self._replies.peek()
        os.set_blocking(self._replies.fileno(), True)
        if surplus:
            raise self._lost(
                Fault.PROTOCOL, f"after `{wanted}` it sent {surplus[:40]!r}, which was not requested"
            )
        return reply

    def _command(self) -> list[str]:
        words = self._source.command
        if not words:
            raise Refusal("write the command after exec:")
        if Path(words[0]).name in _LAUNCHERS:
            raise Refusal(_NO_RANKS)
        return words

    def _value(self, slot: Slot, array: np.ndarray) -> Value:
        return Value(slot.name, slot.kind, array)

    def _option(self, name: str, value: Any) -> Value:
        value = value.item() if isinstance(value, np.generic) else value
        if kind := _KINDS_OF_OPTIONS.get(type(value)):
            return self._value(Slot(name, kind, 0), np.asarray(value))
        return Value(name, Kind.TEXT, np.frombuffer(str(value).encode(), np.uint8))

    def _start(self) -> list[str]:
        """Start the program, and return the words of its hello."""
        command, (their_requests, requests), (replies, their_replies) = self._command(), os.pipe(), os.pipe()
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self._is_first_call = True
        # The standard streams stay free, so that nothing a program prints can be taken for an answer.
        files = {"TWINBENCH_REQUESTS": their_requests, "TWINBENCH_REPLIES": their_replies}
        paths = {name: f"/dev/fd/{file}" for name, file in files.items()}
        try:
            self._process = subprocess.Popen(
                command,
                cwd=self._source.folder,
                stdin=subprocess.DEVNULL,
                pass_fds=list(files.values()),
                env=os.environ | paths | {"TMPDIR": str(self._source.workspace())},
            )
        except FileNotFoundError:
            raise Refusal(f"{command[0]} is not installed, or not on the path") from None
        except OSError as error:
            raise Refusal(f"{command[0]} cannot be run: {error.strerror}") from None
        finally:
            for file in files.values():
                os.close(file)
        self._kill = weakref.finalize(self, kill_all, self._process)
        with CLOCK.standing():
            return self._hello()

    def _hello(self) -> list[str]:
        with suppress(BrokenPipeError):
            protocol.write(self._requests, "hello")
        if not select.select([self._replies], [], [], _STARTING)[0]:
            raise self._lost(Fault.CRASH, f"it wrote no hello to $TWINBENCH_REPLIES in {_STARTING} s")
        words = self._exchange("", "hello").text.split()
        if _SIGNS_OF_MPI & {word.partition("=")[0] for word in words}:
            raise Refusal(_NO_RANKS)
        return words

    def _exchange(self, request: str, wanted: str, values: Iterable[Value] = ()) -> Message:
        """Send a request, answer the program's calls, and return its reply."""
        raised: Exception | None = None
        try:
            if request:
                protocol.write(self._requests, request, values, self.order)
            sent = time.perf_counter()
            self._replies.peek()
            self._waited[wanted] = time.perf_counter() - sent
            while (reply := protocol.read(self._replies, self.order)).word == "call":
                try:
                    results = self._called(reply)
                except Broken:
                    raise
                except Exception as error:
                    raised = raised or error
                    protocol.write(self._requests, "error")
                else:
                    protocol.write(self._requests, "result", results, self.order)
            if reply.word not in (wanted, "skip", "error", "malformed"):
                raise Broken(f"got {f'{reply.word} {reply.text}'.strip()!r:.80}, expected `{wanted}`")
        except (EOFError, BrokenPipeError):
            assert self._process
            lost = self._lost(Fault.CRASH, f"{cause_of_death(self._process)} before it said `{wanted}`")
            raise raised or lost from None
        except Broken as error:
            raise self._lost(Fault.PROTOCOL, str(error)) from None
        if raised:
            raise raised
        if reply.word == "skip":
            raise NotImplementedError(reply.text)
        if reply.word != wanted:
            raise Breach(Fault.RAISED if reply.word == "error" else Fault.MALFORMED, reply.text)
        return reply

    def _called(self, call: Message) -> list[Value]:
        if call.text == "reference":
            slots = self._contract.outputs.slots
            arrays = self._contract.reference(call.arrays, self._functions, self._seed)
        elif call.text in self._functions:
            slots = self._contract.queries[call.text].gives.slots
            arrays = [self._contract.query(call.text, self._functions[call.text], call.arrays)]
        else:
            raise Broken(f"it called {call.text!r:.80}, which is neither `reference` nor a query")
        return list(map(self._value, slots, arrays))

    def _lost(self, fault: Fault, message: str) -> Breach:
        """End the program, which the next call starts again."""
        self._kill()
        for stream in self._requests, self._replies:
            with suppress(BrokenPipeError):
                stream.close()
        self._process = None
        return Breach(fault, message)
