import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from twinbench.benchmarks.studies import watching
from twinbench.core.launcher import program_path
from twinbench.impl.jit.cache import KernelCache
from twinbench.verification.runners.source import Source


@pytest.fixture
def watch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "src", "my include", "lib":
        Path(folder).mkdir()
    return watching._Watch(time.time() + 60, ())


def names(files):
    return {Path(each).name for each in files if Path(each).is_relative_to(Path.cwd())}


@pytest.mark.skipif(not program_path("cc"), reason="it needs a C compiler")
def test_all_that_the_compiler_reads_counts(watch, monkeypatch):
    Path("src/mine.c").write_text('#include "../lib/near.h"\n#include <far.h>\n')
    for name in "lib/near.h", "lib/unused.h", "lib/libmine.a", "lib/extra.o", "my include/far.h":
        Path(name).touch()
    monkeypatch.setenv("CFLAGS", "-I 'my include'")
    monkeypatch.setenv("LDFLAGS", "-Llib -lmine lib/extra.o")
    found = watch.report([Source("src/mine.c:f")])
    assert names(found) == {"mine.c", "near.h", "far.h", "libmine.a", "extra.o"}


def test_the_programs_that_a_candidate_starts_count(watch):
    for name in "solver", "other", "src/main.R", "src/sourced.R", "unused.R":
        Path(name).touch()
    watch.hear("subprocess.Popen", ("./solver", ["./solver", "x" * 5000], None, None))
    assert names(watch.report([])) == {"solver"}
    assert watch.report([]) is None
    watch.hear("os.system", (os.fsencode("Rscript 'src/main.R'>out"),))
    assert names(watch.report([])) == {"solver", "main.R", "sourced.R"}


def test_a_kernel_that_another_process_compiles_during_the_run_does_not_count(watch):
    target = SimpleNamespace(codegen=lambda: SimpleNamespace(magic_tuple=tuple))
    kernel = KernelCache(program_path)._file((), target)
    for path in kernel, "settings-1-0123456789abcdef":
        watch.hear("open", (path, "rb", os.O_RDONLY))
    found = watch.report([])
    assert str(kernel) not in found
    assert names(found) == {"settings-1-0123456789abcdef"}
