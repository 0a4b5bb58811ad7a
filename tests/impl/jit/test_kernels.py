import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import twinbench
from twinbench.core import stream
from twinbench.impl.jit import cache
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.stream import draw

SPLITMIX64_FROM_ZERO = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_the_stream_is_splitmix64_on_arrays_and_in_kernels():
    indices = np.arange(3, dtype=np.uint64)
    assert stream.draw(np.zeros(1, np.uint64), indices).tolist() == SPLITMIX64_FROM_ZERO
    assert [draw(np.uint64(0), index) for index in indices] == SPLITMIX64_FROM_ZERO


def test_the_cache_notices_a_change_in_another_file(tmp_path):
    package = tmp_path / "twinbench"
    shutil.copytree(Path(twinbench.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "impl/outer.py").write_text(
        "from twinbench.impl.inner import STEP\nfrom twinbench.impl.jit.decorators import kernel\n"
        "@kernel\ndef step():\n    return STEP\n"
    )

    def step_and_cache_hits(source):
        (package / "impl/inner.py").write_text(source)
        program = "from twinbench.impl.outer import step; print(step(), len(step.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment).split()

    assert step_and_cache_hits("STEP = 1") == [b"1", b"0"]
    assert step_and_cache_hits("STEP = 1") == [b"1", b"1"]
    assert step_and_cache_hits("STEP = 22") == [b"22", b"0"]


def test_compiling_is_announced_and_loading_needs_no_compiler(tmp_path):
    program = (
        "import logging, sys; import numpy as np; from twinbench.impl.jit.stream import draw; "
        "logging.basicConfig(stream=sys.stdout, format='%(message)s'); "
        "logging.getLogger('twinbench').setLevel('INFO'); "
        "print(draw(np.uint64(0), np.uint64(0)), 'numba.np.arraymath' in sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) for _ in range(2)
    )
    assert first.startswith("Compiling kernels.")
    assert first.endswith(f"{SPLITMIX64_FROM_ZERO[0]} True\n")
    assert second == f"{SPLITMIX64_FROM_ZERO[0]} False\n"


def draws_and_loads():
    """Whether a new copy of a kernel comes from the cache. It must be right either way."""
    draw = kernel(stream.draw)
    assert draw(np.uint64(0), np.uint64(0)) == SPLITMIX64_FROM_ZERO[0]
    return bool(draw.stats.cache_hits)


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folder", lambda _: tmp_path / "root/module")
    return tmp_path / "root/module"


@pytest.mark.parametrize(
    "damage",
    [lambda saved: b"", lambda saved: saved[:-100], lambda saved: saved[:500] + b"?" * 99 + saved[599:]],
    ids=["empty", "truncated", "overwritten"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(cache_folder, damage):
    draws_and_loads()
    for path in cache_folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [draws_and_loads(), draws_and_loads()] == [False, True]


def test_a_cache_that_cannot_be_made_is_done_without(cache_folder, caplog):
    cache_folder.parent.touch()
    assert [draws_and_loads(), draws_and_loads()] == [False, False]
    assert caplog.text.count("Set NUMBA_CACHE_DIR") == 1


def test_a_cache_that_cannot_be_locked_is_still_used(cache_folder):
    (cache_folder / "lock").mkdir(parents=True)
    assert [draws_and_loads(), draws_and_loads()] == [False, True]
