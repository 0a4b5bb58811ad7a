import pytest

from twinbench import bayesnet

FILES = {
    "p0.csv": "x,y\n0,0\n50,0\n",
    "p1.csv": "x,y\n1,0\n0,1\n",
    "p2.csv": "x,y\n0,-30\n1,1\n",
    "bad.csv": "x,y\n0,1\n2,3\n4,x\n",
    "t0.csv": "rain,wet\n" + "none,no\n" * 20,
    "t1.csv": "rain,wet\n" + "some,yes\n" * 20,
    "g0.txt": "1 2\n2 3\n",
    "g1.txt": "a 1\na 2\nb a\n",
    "whole.txt": "1 2\n2 3\na 1\na 2\nb a\n3 b\n",
    "spelled.txt": "x y\ny z\nz X\nY Z\n",
}


def test_ranks_share_the_files_and_print_one_answer(on_ranks, ask, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    top, refused, learned, counted, estimated, queried, doubted, merged = on_ranks(
        3,
        "outliers p0.csv p1.csv p2.csv -n 2 -k 1 --method lazy --draw top.png",
        "outliers p0.csv p1.csv bad.csv -n 2 -k 1",
        "learn t0.csv t1.csv --out rain.bif",
        "count g0.txt g1.txt",
        "estimate g0.txt g1.txt --p 0.5",
        "estimate g0.txt g1.txt --p 0.5 --query whole.txt --budget 4",
        "count spelled.txt --no-header",
        "count spelled.txt --no-header --spellings merge",
    )
    assert (top["rows"], top["files"], top["weights"]) == ([1, 4], ["p0.csv", "p2.csv"], [49, 30])
    assert (tmp_path / "top.png").read_bytes().startswith(b"\x89PNG")
    assert refused["error"].startswith("bad.csv: line 4, column 'y'")
    assert len(learned["arcs"]) == 1
    assert [[0.5, 0.5]] in [table.tolist() for table in bayesnet.load(tmp_path / "rain.bif").model.tables]
    assert (counted["vertices"], counted["edges"], counted["triangles"]) == (5, 5, 1)
    assert "Pass --spellings merge" in doubted["error"]
    assert (merged["vertices"], merged["edges"], merged["triangles"]) == (3, 3, 1)
    for found, options in (estimated, []), (queried, ["--query", tmp_path / "whole.txt", "--budget", 4]):
        alone = ask("estimate", tmp_path / "g0.txt", tmp_path / "g1.txt", "--p", 0.5, *options)
        for pattern in "edges", "triangles":
            for field, value in alone[pattern].items():
                assert found[pattern][field] == pytest.approx(value, rel=1e-12)
    assert queried["edges"]["queries"] > 0
