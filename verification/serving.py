"""The program of a `Child`: it answers its parent's requests, and never outlives it."""

import fcntl
import os
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from twinbench.verification import messages
from twinbench.verification.clock import CLOCK, READINGS


def die_with(lifeline: int, owner: int) -> None:
    """When the other end of `lifeline` closes, have the kernel end the process or the group `owner`.

    That ends even a contender that is stuck in compiled code.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, owner)
    if sys.platform == "linux":
        # A stopped process heeds only SIGKILL, and nothing wakes it if an ancestor adopts orphans.
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve(requests: int, lifeline: int, readings: int) -> None:
    """Answer the requests that come through the file descriptor `requests`."""
    die_with(lifeline, -os.getpgrp())
    with os.fdopen(readings, "r+b") as file:
        CLOCK.readings = np.asarray(np.memmap(file, np.float64, "r+", shape=READINGS))
    connection = Connection(requests)
    path, cores = connection.recv()
    sys.path[:] = [*path, str(Path.cwd())]
    if cores and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    CLOCK.stand_while_compiling()
    while True:
        request = messages.receive(connection)
        try:
            function, args = request.value()
            connection.send((function(*args), None))
        except Exception as error:
            error.add_note(f"In the child process:\n{traceback.format_exc()}")
            connection.send((None, error))


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
