"""Runs a function with the C calling convention, from a source file or a shared library."""

import ctypes
import functools
import re
from collections.abc import Mapping
from typing import Any

from twinbench.verification.problem import Case
from twinbench.verification.runners import c_signature
from twinbench.verification.runners.c_call import CCall, expect_success
from twinbench.verification.runners.c_signature import COMM, PREPARED, SEED, Parameter
from twinbench.verification.runners.call import USES_MPI, Call, Refusal, Runner
from twinbench.verification.runners.compiling import Compiler
from twinbench.verification.runners.literals import numbers_in
from twinbench.verification.runners.source import Language, Source

_EXPORTED = "twinbench_exported_{}"
_REFERENCE = "twinbench_reference"
"""If a library has a function pointer of this name, it is pointed at the reference."""
_REMEDIES = {
    "undefined symbol": "Build it with the source file or the library that defines this symbol. twinbench "
    "takes those from $CFLAGS for C or $CXXFLAGS for C++, and from $LDFLAGS",
    "cannot open shared object file": "Add the folder of that library to $LD_LIBRARY_PATH",
}


class Library(Runner):
    """`sanitized` needs a process that was started in the `sanitizing_environment`."""

    def __init__(self, source: Source, sanitized: bool = False) -> None:
        assert source.contract
        self._contract, self._sanitized, self._name = source.contract, sanitized, source.function_name
        self._file = (source.folder / source.place).resolve(strict=True)
        if not re.fullmatch(r"[A-Za-z_]\w*", self._name):
            raise Refusal(f"{self._name!r} is not the name of a C function")
        self._inputs, self._outputs = c_signature.inputs(self._contract), c_signature.outputs(self._contract)
        self.compiler: Compiler | None = None
        self._library = self._open_library() if source.language is Language.LIBRARY else self._compile(source)
        self.keywords = [each.name for each in self._further if each is not PREPARED]
        if COMM not in self._further and hasattr(self._library, "MPI_Init"):
            raise Refusal(
                USES_MPI
                + f". A shared library declares that parameter in the string `{self._name}_takes`"
                * (not self.compiler)
            )
        self._functions = {name: self._function(name) for name in self._declarations()}
        self._call: CCall | None = None
        self._prepared = ctypes.c_void_p()
        if hasattr(self._library, _REFERENCE):
            types = (each.ctype for each in (*self._inputs, *self._outputs, SEED))
            self._reference = ctypes.CFUNCTYPE(ctypes.c_int, *types)(self._call_reference)
            address = ctypes.cast(self._reference, ctypes.c_void_p).value
            ctypes.c_void_p.in_dll(self._library, _REFERENCE).value = address

    @property
    def prepares(self) -> bool:
        return PREPARED in self._further

    def expect_to_take(self, parameters: tuple[str, ...], options: Mapping[str, Any]) -> None:
        super().expect_to_take(parameters, options)
        for each in self._further:
            allowed = int | float if each.ctype is ctypes.c_double else int
            if each not in (SEED, COMM, PREPARED) and not isinstance(options.get(each.name), allowed):
                raise TypeError(
                    f"its parameter `{each.form.format(each.name)}` needs a value of that type from --grid"
                )

    def code(self) -> Any:
        return numbers_in([self._file])

    def tools(self) -> dict[str, str]:
        return self.compiler.tools() if self.compiler else {}

    def sanitizing_environment(self) -> dict[str, str]:
        """Build the sanitized library, once for all ranks, and return what a process needs to load it."""
        assert self.compiler
        self.compiler.build(self._pointers(), sanitize=True)
        return self.compiler.sanitizing_environment()

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        self._release()
        self._call = call = CCall(self._contract, case, self._inputs, self._outputs, not self._sanitized)
        comm = options.get("comm")
        handles = {PREPARED.name: self._prepared, **({"comm": _handle(comm)} if comm is not None else {})}
        if self.prepares:
            on_ranks = [handles["comm"]] if "comm" in handles else []
            status = self._functions[f"{self._name}_prepare"](
                *call.inputs, ctypes.byref(self._prepared), *on_ranks
            )
            call.raise_what_callbacks_raised()
            expect_success(status, f"{self._name}_prepare")
        values = {"seed": 0, **options}
        further = [handles[p.name] if p.name in handles else p.ctype(values[p.name]) for p in self._further]
        run = functools.partial(self._functions[self._name], *call.inputs, *call.outputs, *further)
        call.seconds_of_ours = 0.0
        return Call(run, functools.partial(call.collect, self._name, comm is None or comm.Get_rank() == 0))

    def _release(self) -> None:
        """What the last call prepared."""
        if self._prepared:
            self._functions[f"{self._name}_release"](self._prepared)
            self._prepared.value = None

    def _call_reference(self, *arguments: Any) -> int:
        assert self._call
        return self._call.reference(arguments)

    def _declarations(self) -> dict[str, str]:
        """A pointer to each function that it must have, with ``{}`` for the pointer's name."""
        found = {
            self._name: f"int (*{{}})({c_signature.unnamed([*self._inputs, *self._outputs, *self._further])})"
        }
        if self.prepares:
            parameters = [*self._inputs, Parameter("", "void **{}", None), *[COMM] * (COMM in self._further)]
            found[f"{self._name}_prepare"] = f"int (*{{}})({c_signature.unnamed(parameters)})"
            found[f"{self._name}_release"] = "void (*{})(void *)"
        return found

    def _pointers(self) -> dict[str, str]:
        return {name: form.format(_EXPORTED.format(name)) for name, form in self._declarations().items()}

    def _compile(self, source: Source) -> ctypes.CDLL:
        declared = c_signature.declared(self._file.read_text("utf-8", "replace"), self._name)
        contracted = [*self._inputs, *self._outputs]
        self._further = list(map(c_signature.further, declared[len(contracted) :]))
        self.compiler = Compiler(source, with_mpi=COMM.name in map(c_signature.name_in, declared))
        try:
            return _open(str(self.compiler.build(self._pointers(), self._sanitized)))
        except Refusal as error:
            if _EXPORTED.format("") not in str(error):
                raise
            wanted = c_signature.prototype(self._name, [*contracted, *self._further])
            raise Refusal(f"{error}\nFor {self._contract.problem}, it must be defined as\n{wanted}") from None

    def _open_library(self) -> ctypes.CDLL:
        library, takes = _open(str(self._file)), f"{self._name}_takes"
        text = (
            ctypes.string_at(ctypes.cast(library[takes], ctypes.c_void_p)) if hasattr(library, takes) else b""
        )
        declarations = [each for each in text.decode(errors="replace").split(",") if each.strip()]
        self._further = list(map(c_signature.further, declarations))
        for given, each in zip(declarations, self._further, strict=True):
            if "".join(given.split()) != each.form.format(each.name).replace(" ", ""):
                raise Refusal(
                    f"`{takes}` holds {given!a:.60}. It must be an array of characters, not a pointer, that "
                    "lists only `int64_t NAME`, `double NAME`, `void *prepared` and `MPI_Comm comm`"
                )
        return library

    def _function(self, name: str) -> Any:
        if self.compiler:
            address = ctypes.c_void_p.in_dll(self._library, _EXPORTED.format(name))
        else:
            address = _address(self._library, name)
            # The loader also looks in what the library links to, so `index` or `y0` would be the system's.
            if address.value in (None, _address(ctypes.CDLL(None), name).value):
                raise Refusal(f'it exports no function {name}: in C++, declare it extern "C"')
        # Every argument comes as a ctypes value already, so that no conversion is on the clock.
        return ctypes.CFUNCTYPE(ctypes.c_int)(address.value or 0)


def _address(library: ctypes.CDLL, name: str) -> ctypes.c_void_p:
    return ctypes.cast(getattr(library, name, 0), ctypes.c_void_p)


def _open(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        if re.search(r"undefined symbol: (MPI_|ompi_)", str(error)):
            raise Refusal(USES_MPI) from None
        remedy = next((f". {advice}" for sign, advice in _REMEDIES.items() if sign in str(error)), "")
        raise Refusal(f"it cannot be loaded: {str(error).removeprefix(f'{path}: ')}{remedy}") from None


def _handle(comm: Any) -> ctypes.c_int | ctypes.c_void_p:
    """An ``MPI_Comm`` is an integer in MPICH, and a pointer in Open MPI."""
    from mpi4py import MPI

    is_int = MPI._sizeof(comm) == ctypes.sizeof(ctypes.c_int)
    return ctypes.c_int(comm.handle) if is_int else ctypes.c_void_p(comm.handle)
