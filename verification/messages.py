"""Sends a value to another process, without copying its large arrays on either side.

A connection's own ``send`` copies an array into a pickle, and its ``recv`` copies that three times more. Here
the pickle holds only the small parts, and each large array goes from its memory straight to its new memory.
"""

import os
import pickle
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

_LARGE_BYTES = 2**16
"""A smaller array is copied in less time than a further system call takes."""


class Message(NamedTuple):
    pickled: bytes
    buffers: list[memoryview]

    def value(self) -> Any:
        return pickle.loads(self.pickled, buffers=self.buffers)


def packed(value: Any) -> Message:
    """It refers to the large arrays in `value`, which must not change until it is sent."""
    buffers = []

    def stays_in_the_pickle(buffer: pickle.PickleBuffer) -> bool:
        if is_large := buffer.raw().nbytes >= _LARGE_BYTES:
            buffers.append(buffer.raw())
        return not is_large

    return Message(cloudpickle.dumps(value, buffer_callback=stays_in_the_pickle), buffers)


def send(connection: Connection, message: Message) -> None:
    connection.send((message.pickled, [each.nbytes for each in message.buffers]))
    for rest in message.buffers:
        while rest:
            rest = rest[os.write(connection.fileno(), rest) :]


def receive(connection: Connection) -> Message:
    pickled, sizes = connection.recv()
    buffers = [np.empty(size, np.uint8).data for size in sizes]
    for rest in buffers:
        while rest:
            if not (count := os.readv(connection.fileno(), [rest])):
                raise EOFError
            rest = rest[count:]
    return Message(pickled, buffers)
