"""What happens under a numba that lacks the private names that we use."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from twinbench.impl import jit
from twinbench.impl.jit import cache, decorators, processor
from twinbench.impl.jit.internals import private
from twinbench.impl.jit.lowering import gives_integer

SOURCES = "".join(path.read_text() for path in Path(jit.__file__).parent.glob("*.py"))

WITHOUT_ANY = """
import pkgutil
from dataclasses import dataclass
import numpy as np

resolve = pkgutil.resolve_name
pkgutil.resolve_name = lambda name: resolve(name.replace("numba.core.", "numba.core.moved_"))

from twinbench import bayesnet, graphs, outliers
from twinbench.impl.jit import processor, vectors
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct

@dataclass(frozen=True)
class Scaled(Struct):
    values: np.ndarray
    factor: float

@force_inlined
def scaled(struct):
    return vectors.load(struct.values, 1) * struct.factor

@py_callable
def total(struct):
    checkpoint()
    return vectors.sum_across(scaled(struct))

print(total(Scaled(np.arange(16.0).reshape(2, 8), 0.5)), processor.PROCESSOR)
"""


def test_private_names_are_looked_up_and_never_imported():
    assert not re.findall(r"(?:from|import) numba\.(?!extending\b)\w+", SOURCES)


def test_this_numba_has_every_private_name():
    """Or else the tuned twin would be slower, and for some of them in silence."""
    names = re.findall(r'private\("(.+?)"\)', SOURCES)
    assert names
    assert [name for name in names if private(name) is None] == []
    assert processor._target() == private("registry:cpu_target").target_context.codegen().magic_tuple()[1:]
    wanted = decorators.force_inlined.keywords
    assert decorators.force_inlined(lambda: 0).targetoptions.items() >= wanted.items()


def test_without_any_of_them_kernels_still_run_and_say_what_is_lost(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", WITHOUT_ANY], env=environment, capture_output=True, text=True)
    assert run.stdout.split() == [str(sum(range(8, 16)) / 2), "generic"], run.stderr
    assert run.stderr.count("cannot be kept on disk") == run.stderr.count("Ctrl-C takes effect only") == 1
    assert not list(tmp_path.iterdir())


@gives_integer
def outdated(builder):
    return builder.renamed_method()


def test_a_missing_method_of_the_compiler_names_the_version_of_numba(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folder", lambda _: tmp_path)
    with pytest.raises(RuntimeError, match=r"With numba \d.*renamed_method.*install an earlier numba"):
        decorators.kernel(lambda: outdated())()
