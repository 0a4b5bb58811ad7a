"""The measurements of a search, and the recorder through which a twin takes them."""

import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter, thread_time
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.cores import thread_cap
from twinbench.core.ranks import Ranks, note_work

SUPERVISOR = -1
"""The supervisor's place in a `Tally`, after the nodes."""


class Tally(NamedTuple):
    """What each party did. The last axis runs over the nodes and then the supervisor."""

    distances: Ints
    seconds: Floats
    """Time at work, without messages."""
    sent: Ints
    """Numbers sent. A broadcast counts once."""
    received: Ints
    messages: Ints
    """Messages sent and received."""
    held: Ints
    """Bytes of rows and distances that it holds."""


@dataclass(frozen=True, eq=False)
class Stats:
    """What a search cost. Counts are those of separate nodes, however few ranks hosted them."""

    rounds: Tally
    """Arrays of ``[iterations, nodes + 1]``."""
    requests: Ints
    """For each iteration, how often the supervisor asked for more distances."""
    message_seconds: float
    """Time in messages between ranks, on the rank that waited least."""
    peak_memory: int
    """The most bytes that any rank's process has had resident since it began."""

    @property
    def iterations(self) -> int:
        return len(self.requests)

    @property
    def nodes(self) -> int:
        return int(self.rounds.sent.shape[1]) - 1

    @property
    def distances(self) -> int:
        return int(self.rounds.distances.sum())

    @property
    def distances_per_node(self) -> Ints:
        return np.asarray(self.rounds.distances[:, :SUPERVISOR].sum(axis=0))

    @property
    def numbers_sent(self) -> int:
        return int(self.rounds.sent.sum())

    @property
    def busiest_sent(self) -> int:
        """The most numbers that one node, or the supervisor, sent."""
        return int(self.rounds.sent.sum(axis=0).max())

    @property
    def busiest_handled(self) -> int:
        """The most numbers that one node, or the supervisor, sent and received."""
        return int((self.rounds.sent + self.rounds.received).sum(axis=0).max())

    @property
    def requests_per_iteration(self) -> float:
        return float(self.requests.mean())

    @property
    def supervisor_seconds(self) -> float:
        return float(self.rounds.seconds[:, SUPERVISOR].sum())

    @property
    def node_seconds(self) -> float:
        """The time of each iteration's slowest node, summed."""
        return float(self.rounds.seconds[:, :SUPERVISOR].max(axis=1).sum())

    @property
    def node_memory(self) -> int:
        """The most bytes of rows and distances that one node kept."""
        return int(self.rounds.held[:, :SUPERVISOR].max())

    @property
    def supervisor_memory(self) -> int:
        return int(self.rounds.held[:, SUPERVISOR].max())

    def summary(self) -> dict[str, float]:
        """Every measurement that is a single number, by name."""
        names = [name for name in (*vars(Stats), *vars(self)) if not name.startswith("_")]
        return {name: value for name in names if isinstance(value := getattr(self, name), int | float)}

    def __repr__(self) -> str:
        return f"Stats({', '.join(f'{name}={value:.10g}' for name, value in self.summary().items())})"


class CostRecorder:
    """Each rank records here what its own nodes do; `close` adds up the ranks' records."""

    def __init__(self, nodes: int, ranks: Ranks) -> None:
        self._nodes, self._ranks = nodes, ranks
        self._rounds: list[Tally] = []
        self._requests, self._message_seconds = [0], 0.0
        self.round = self._blank()
        self._clock = thread_time if thread_cap.get() == 1 else perf_counter
        """One thread's processor time leaves out pauses, each of which would make some node the slowest."""

    def _blank(self) -> Tally:
        distances, *others = np.zeros((len(Tally._fields) - 1, self._nodes + 1), np.int64)
        return Tally(distances, np.zeros(self._nodes + 1), *others)

    def end_round(self) -> None:
        self._rounds.append(self.round)
        self._requests.append(0)
        self.round = self._blank()

    def request(self, candidates: Ints) -> None:
        """Record a request to each node about `candidates`. It has a row, a count and a limit for each."""
        self._requests[-1] += 1
        self.scatter(SUPERVISOR, 3 * candidates)

    def collect(self, receiver: int, numbers: Ints) -> None:
        """Record a message of `numbers[node]` from each node. An empty one, or one to itself, is free."""
        self._record(receiver, self.round.received, numbers, self.round.sent)

    def scatter(self, sender: int, numbers: Ints) -> None:
        """The same for a message to each node."""
        self._record(sender, self.round.sent, numbers, self.round.received)

    def _record(self, party: int, its_total: Ints, numbers: Ints, their_totals: Ints) -> None:
        sizes = np.zeros(self._nodes + 1, np.int64)
        sizes[:SUPERVISOR], sizes[party] = numbers, 0
        messages = np.sign(sizes)
        their_totals += sizes
        its_total[party] += sizes.sum()
        messages[party] = np.count_nonzero(sizes)
        self.round.messages[:] += messages

    def broadcast(self, senders: int | slice, numbers: int | Ints) -> None:
        """Record a message from each of `senders` to every other node."""
        sizes = np.zeros(self._nodes + 1, np.int64)
        sizes[senders] = numbers
        self.round.sent[:] += sizes
        self.round.received[:SUPERVISOR] += sizes.sum() - sizes[:SUPERVISOR]
        self.round.messages[:SUPERVISOR] += np.count_nonzero(sizes)
        self.round.messages[SUPERVISOR] += sizes[SUPERVISOR] > 0

    @contextmanager
    def working(self, parties: int | Ints, shares: float | Floats = 1.0) -> Iterator[None]:
        """Charge the enclosed time to the distinct `parties`, in these `shares`."""
        start = self._clock()
        yield
        self.round.seconds[parties] += (self._clock() - start) * shares

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Count the enclosed time as spent in messages between ranks."""
        start = perf_counter()
        yield
        if self._ranks.size > 1:
            self._message_seconds += perf_counter() - start

    def close(self) -> Stats:
        ranks, own = self._ranks, Tally._make(map(np.array, zip(*self._rounds, strict=True)))
        note_work(own.distances.sum())
        distances, *others = ranks.sum(np.array([own.distances, *own[2:]]))
        resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
            1 if sys.platform == "darwin" else 1024
        )
        wait, peak, *requests = ranks.max(np.array([-self._message_seconds, resident, *self._requests[:-1]]))
        rounds = Tally(distances, ranks.sum(own.seconds), *others)
        return Stats(rounds, np.array(requests, np.int64), abs(float(wait)), int(peak))
