"""What every collective must give, on real ranks and on hosted ones."""

import numpy as np
from numpy.testing import assert_array_equal


def rows_for(sender, receiver):
    """Some pairs of ranks send nothing."""
    return (
        np.arange(2 * ((sender + 2 * receiver) % 4), dtype=np.int32).reshape(-1, 2) + 100 * sender + receiver
    )


def try_every_collective(ranks):
    me, everyone, last = ranks.rank, range(ranks.size), ranks.size - 1
    table = np.arange(14).reshape(2, 7).T
    assert_array_equal(ranks.sum(table + me), ranks.size * table + sum(everyone))
    assert_array_equal(ranks.max(table - 0.5 * me), table)
    assert_array_equal(ranks.min(table - me), table - last)
    assert ranks.bitwise_or(np.array([1 << me], np.uint64)) == 2**ranks.size - 1
    assert (ranks.any(me == last), ranks.any(False), ranks.all(me < last), ranks.all(True)) == (1, 0, 0, 1)
    assert ranks.counts(3 * me).tolist() == [3 * rank for rank in everyone]
    assert_array_equal(ranks.stack(table + me), [table + rank for rank in everyone])

    assert_array_equal(
        ranks.concatenate(rows_for(me, 0)), np.vstack([rows_for(rank, 0) for rank in everyone])
    )
    assert ranks.concatenate(np.array(["a" * me])).tolist() == ["a" * rank for rank in everyone]
    assert ranks.concatenate(np.array([None, me])).tolist()[1::2] == list(everyone)
    assert ranks.concatenate(np.empty((2, 0))).shape == (2 * ranks.size, 0)
    ranks.fill(buffer := np.full(9, me), last)
    assert buffer.tolist() == [last] * 9

    going, coming = [rows_for(me, rank) for rank in everyone], [rows_for(rank, me) for rank in everyone]
    received, counts = ranks.exchange(np.vstack(going), list(map(len, going)))
    assert_array_equal(received, np.vstack(coming), strict=True)
    assert counts.tolist() == list(map(len, coming))
    received, _ = ranks.exchange(table + me, [2] * ranks.size, starts=[5] * ranks.size)
    assert_array_equal(received, np.vstack([table[5:] + rank for rank in everyone]))
    assert ranks.exchange(table[:0], [0] * ranks.size)[0].shape == (0, 2)

    assert ranks.allgather({"rank": me}) == [{"rank": rank} for rank in everyone]
    assert ranks.alltoall([(me, rank) for rank in everyone]) == [(rank, me) for rank in everyone]
    assert ranks.broadcast("long" * 9 * me, last) == "long" * 9 * last
    ranks.agree(equal_but_of_another_type=1.0 if me else 1)
    return True
