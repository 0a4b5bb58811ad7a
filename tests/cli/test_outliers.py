import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from twinbench.cli.main import main
from twinbench.core.outliers.results import METHODS

# On a line, with k = 1, a weight is the gap to the nearest row: 20 for row 5, and 7 for row 0.
TEXT = "Gauges\n\nname,$x^$\n=cmd(),-7\nb,0\nc,\n\nd,1\ne,3\n$\\oops$ [red]\x1b[2J,23\n"
SEARCH = "-n", "2", "-k", "1", "--drop-missing"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "gauges.csv").write_text(TEXT)
    return tmp_path / "gauges.csv"


@pytest.mark.parametrize("method", METHODS)
def test_every_method_names_rows_as_they_stand_in_the_file(ask, data, method):
    answer = ask("outliers", data, *SEARCH, "--method", method, "-m", 2, "--nodes", 2)
    assert (answer["rows"], answer["lines"], answer["weights"]) == ([5, 0], [10, 4], [20, 7])
    assert method in ("auto", "nested-loop") or {0, 5} <= set(answer["solving_set"]) <= {0, 1, 3, 4, 5}


def test_the_help_lists_every_method(capsys):
    with pytest.raises(SystemExit):
        main(["outliers", "--help"])
    shown = "".join(capsys.readouterr().out.split())
    assert all(method in shown for method in METHODS)


def test_labels_stay_text_on_the_terminal_and_in_files(data, tmp_path, capsys):
    table, picture = tmp_path / "top.csv", tmp_path / "top.svg"
    assert main(["outliers", str(data), *SEARCH, "--out", str(table), "--draw", str(picture)]) == 0
    shown = capsys.readouterr().out
    assert "[red]\\x1b[2J" in shown
    assert "Left out 1 of 6 rows" in shown
    assert list(csv.reader(table.read_text().splitlines()))[::2] == [
        ["row", "line", "label", "weight"],
        ["0", "4", "'=cmd()", "7.0"],
    ]
    assert "$\\oops$" in picture.read_text()


def test_a_label_is_shown_in_an_ascii_locale(tmp_path):
    (tmp_path / "a.csv").write_text("name,x\ncafé,9\nb,0\nc,1\n", encoding="utf-8")
    with (tmp_path / "shown").open("w", encoding="ascii") as stream, contextlib.redirect_stdout(stream):
        assert main(["outliers", str(tmp_path / "a.csv"), "-n", "1", "-k", "1"]) == 0
    assert "caf\\xe9" in (tmp_path / "shown").read_text()


def test_many_columns_are_drawn_on_their_principal_components(ask, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(80, 5)))
    ask("outliers", tmp_path / "a.npy", "--method", "solving-set", "--draw", tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert "principal component 2" in drawn
    assert "solving set" in drawn


def test_the_json_file_is_what_is_printed(ask, data, tmp_path):
    answer = ask("outliers", data, *SEARCH, "--out", tmp_path / "new" / "top.json")
    assert json.loads((tmp_path / "new" / "top.json").read_text()) == answer


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_input_is_never_overwritten(ask, data, tmp_path, link):
    target = tmp_path / "other.csv" if link else data
    if link:
        link(data, target)
    assert "is an input" in ask("outliers", data, *SEARCH, "--out", target, status=2)["error"]
    assert data.read_text() == TEXT


def test_a_failed_search_leaves_the_old_answer(ask, data, tmp_path):
    (tmp_path / "top.csv").write_text("old")
    refused = ask("outliers", data, "-n", 2, "--drop-missing", "--out", tmp_path / "top.csv", status=2)
    assert refused["error"].startswith("k must be")
    assert (tmp_path / "top.csv").read_text() == "old"


def test_an_interrupt_ends_the_command_cleanly(tmp_path):
    os.mkfifo(tmp_path / "endless.csv")
    # A job in the background of a script would pass on that it ignores the signal.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{heed}; from twinbench.cli.main import main; exit(main())"]
    with (
        subprocess.Popen(
            [*command, "outliers", "endless.csv"], cwd=tmp_path, stderr=subprocess.PIPE
        ) as child,
        (tmp_path / "endless.csv").open("w"),
    ):
        # Python does not notice a signal that comes just before a read begins to wait.
        while psutil.Process(child.pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        complaint = child.communicate(timeout=60)[1]
    assert (child.returncode, complaint.splitlines()[-1]) == (130, b"twinbench: interrupted")


def test_public_data_gives_scipys_weights(ask, shared):
    for name, expected in json.loads((shared / "expected/points.json").read_text()).items():
        ignored = ["--ignore", "class"] if name.startswith("poker") else []
        answer = ask("outliers", shared / "data/points" / name, "-k", 5, "--scale", "none", *ignored)
        np.testing.assert_allclose(answer["weights"], expected["k=5"]["weights"], rtol=1e-9, err_msg=name)


def test_files_as_people_save_them(ask, shared):
    causes = {
        "points-mixed-units": ["income", "--scale none|standard|robust"],
        "points-empty-cell": ["line 4", "height", "--drop-missing"],
        "points-typo": ["line 4", "height"],
    }
    for path in (shared / "awkward").glob("points-*"):
        answer = ask("outliers", path, "-n", 2, "-k", 2, status=2 * (path.stem in causes))
        if path.stem in causes:
            assert all(word in answer["error"] for word in causes[path.stem])
        else:
            assert (answer["rows"], answer["weights"]) == ([4, 7], pytest.approx([18.988849, 11.277377]))
