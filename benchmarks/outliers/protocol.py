"""The time of a distributed solving-set search, modelled from what each of its nodes did in each round."""

from typing import NamedTuple

from twinbench.benchmarks.scaling.records import Link, Split
from twinbench.core.outliers.stats import SUPERVISOR, Stats

_BYTES_PER_NUMBER = 8


class ProtocolTime(NamedTuple):
    """Seconds, whose sum is the whole. A round waits for its slowest node, then for its busiest party."""

    nodes: float
    supervisor: float
    messages: float


def protocol_time(stats: Stats, link: Link) -> ProtocolTime:
    """For a search that one thread ran. It leaves out what ranks spend on checking and packing."""
    rounds = stats.rounds
    traffic = (
        rounds.messages * link.latency + (rounds.sent + rounds.received) * _BYTES_PER_NUMBER / link.bandwidth
    )
    return ProtocolTime(stats.node_seconds, stats.supervisor_seconds, float(traffic.max(axis=1).sum()))


def protocol_split(stats: Stats, link: Link) -> Split:
    """The same, where the nodes wait while the supervisor works."""
    time = protocol_time(stats, link)
    work = float(stats.rounds.seconds[:, :SUPERVISOR].sum()) / stats.nodes
    return Split(sum(time), time.nodes + time.supervisor, work)
