def test_ranks_read_their_own_shares_and_decide_alike(mpiexec):
    mpiexec(
        3,
        r"""
        import gzip
        from pathlib import Path

        import numpy as np
        import polars as pl
        import pytest
        from mpi4py import MPI

        from twinbench.core.files import delimited, graphs, points, tables
        from twinbench.core.files.options import Options
        from twinbench.core.ranks import Ranks

        delimited._LEAST_SHARE = 500
        together, alone = Ranks(MPI.COMM_WORLD), Ranks()
        random = np.random.default_rng(0)
        frame = pl.DataFrame(
            {"n": range(600), "x": random.normal(size=600), "y": random.normal(size=600).cumsum()}
        ).with_columns(kind=pl.when(pl.col("n") < 590).then(pl.lit("early")).otherwise(pl.lit("late")))
        text = frame.write_csv()
        lines = text.splitlines(keepends=True)
        if together.rank == 0:
            Path("plain.csv").write_text("Title\r\n" + text.replace("\n", "\r\n"))
            Path("packed.csv.gz").write_bytes(gzip.compress(text.encode()))
            Path("broken.csv").write_text(text.replace("early", '"a' + "\nb" * 200 + '"'))
            Path("wide.csv").write_text(text, "utf-16")
            Path("total.csv").write_text(text + f"600,{frame['x'].sum()},{frame['y'].sum()},all\n")
            Path("times.txt").write_text("".join(f"{9 * n + 900} {n} {n * 7 % 600}\n" for n in range(600)))
            Path("gap.csv").write_text(text + "600,,1,late\n601,1,1,late\n")
            Path("names.txt").write_text("".join(f"v{n} v{(n + 1) % 600}\n" for n in range(600)))
            Path("counts.txt").write_text("600 600\n" + "".join(f"{n} {(n + 1) % 600}\n" for n in range(600)))
            for part in range(4):
                Path(f"part{part}.csv").write_text("".join([lines[0], *lines[1 + 150 * part :][:150]]))
            frame.write_parquet("a.parquet")
            np.save("a.npy", frame["x", "y"].to_numpy())
        MPI.COMM_WORLD.Barrier()

        def both(read, names, **options):
            return [read(list(map(Path, names.split())), Options(**options), r) for r in (together, alone)]

        many = "part0.csv part1.csv part2.csv part3.csv"
        for names in ["plain.csv", "packed.csv.gz", "a.parquet", "a.npy", "gap.csv", many]:
            share, whole = both(points.read_points, names, scale="standard", drop_missing=True)
            assert 100 < len(share.values) <= 300, names
            assert np.array_equal(together.concatenate(share.values), whole.values), names
            assert pl.concat(together.allgather(share.places)).equals(whole.places), names
            assert share.notes == whole.notes, names

        for names in ["plain.csv", "broken.csv", "wide.csv", "part2.csv part3.csv"]:
            share, whole = both(tables.read_table, names, bin=["x,y"])
            assert share.states == whole.states and len(whole.states["kind"]) == 2, names
            assert np.array_equal(together.concatenate(share.codes), whole.codes), names

        for names in ["plain.csv", "a.parquet", "gap.csv", many]:
            share, whole = both(tables.read_variables, names, ignore=["kind"], drop_missing=True)
            assert (share.names, share.notes) == (["x", "y"], whole.notes), names
            assert np.array_equal(together.concatenate(share.values), whole.values), names

        share, whole = both(graphs.read_edges, "names.txt")
        [edges], [expected] = graphs.as_arrays([share], together), graphs.as_arrays([whole], alone)
        assert np.array_equal(together.concatenate(edges), expected)

        for read, names, cause in [
            (points.read_points, "gap.csv", "line 602, column 'x'"),
            (points.read_points, "part0.csv absent.csv", "absent.csv: No such file"),
            (points.read_points, "part0.csv part0.csv", "would count twice"),
            (points.read_points, "part0.csv a.npy", "a.npy has the columns"),
            (points.read_points, "total.csv", "line 602 is the sum"),
            (tables.read_variables, "plain.csv", "the discrete columns 'kind'"),
            (graphs.read_edges, "times.txt", "--columns 2,3"),
            (graphs.read_edges, "counts.txt", "line 1 may count"),
        ]:
            with pytest.raises(ValueError, match=cause):
                read(list(map(Path, names.split())), Options(), together)
        """,
    )
