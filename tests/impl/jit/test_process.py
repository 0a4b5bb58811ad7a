"""What a call may do to the process that makes it."""

import os
import platform
import subprocess
import sys
import textwrap

import pytest


def run(program, **environment):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=240)


def test_a_threaded_call_leaves_the_process_as_it_was():
    program = """
        import gc, multiprocessing, os, signal
        import numba, numpy as np, pytest, threadpoolctl
        from twinbench.impl.jit import threads

        def settings():
            pools = [each["num_threads"] for each in threadpoolctl.threadpool_info()][:1]
            handlers = [signal.getsignal(number) for number in signal.valid_signals()]
            random = np.random.get_state()[1].tolist()
            return dict(os.environ), gc.isenabled(), gc.get_threshold(), np.geterr(), pools, handlers, random

        before = settings()
        from twinbench import bayesnet, graphs, outliers
        outliers.weights(np.random.default_rng(0).random((20_000, 2)), 1)
        graphs.count([(0, 1), (1, 2), (0, 2)])
        assert settings() == before
        multiprocessing.set_start_method("spawn")
        with pytest.raises(ValueError, match="not initialized"):
            numba.threading_layer()
        print(threads.count())
        numba.set_num_threads(1)
        print(threads.count())
    """
    assert run(program, NUMBA_NUM_THREADS="3").split() == ["3", "1"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it asks glibc's allocator")
def test_an_import_does_not_retune_the_allocator():
    program = """
        import ctypes
        import numpy as np
        from twinbench import bayesnet, graphs, outliers

        class Info(ctypes.Structure):
            _fields_ = [("before", ctypes.c_int * 3), ("mapped", ctypes.c_int), ("after", ctypes.c_int * 6)]

        info = ctypes.CDLL(None).mallinfo
        info.restype = Info
        before, block = info().mapped, np.empty(8 << 20, np.uint8)
        print(info().mapped - before)
    """
    assert run(program) == "1\n"


def test_without_the_compiler_each_family_points_to_the_reference():
    program = """
        import numpy as np, pytest
        from twinbench import bayesnet, graphs, outliers, reference
        import twinbench.reference.graphs

        table = np.random.default_rng(0).integers(0, 3, (3000, 20))
        calls = [
            *(lambda f=f: f(table) for f in (outliers.top, outliers.weights, bayesnet.learn)),
            *(lambda f=f: f(table[:, :2], p=0.5) for f in (graphs.estimate, graphs.hide, graphs.simulate)),
            lambda: graphs.count(table[:, :2]),
        ]
        for call in calls:
            with pytest.raises(ValueError, match="NUMBA_DISABLE_JIT.*twinbench.reference"):
                call()
        print(reference.graphs.count(table[:, :2]))
    """
    assert run(program, NUMBA_DISABLE_JIT="1") == "1\n"
