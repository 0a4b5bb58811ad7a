"""The command that sets discrete ``auto`` beside XGES and another checkout."""

import math
from pathlib import Path

import pytest

from twinbench.benchmarks.bayesnet.against_xges import Outcome, main, summary


def test_a_checkout_of_the_same_version_makes_the_same_errors(capsys):
    main(["--networks", "random:8", "--rows", "150", "--release", str(Path(__file__).parents[3])])
    _, row, _, last = capsys.readouterr().out.splitlines()
    assert row.split()[2:4] == row.split()[8:]
    assert "1.000 of the SHD + 1" in last


def test_a_stopped_run_counts_for_time_and_not_for_errors():
    text = summary([(Outcome(1, 2, 0.9), Outcome(2, 5, 0.6)), (Outcome(1, 99, 0.1), Outcome(8, math.nan))])
    assert "4.0 times as fast, with 0.500 of the SHD + 1 and a mean precision of 0.900 to 0.600" in text


def test_a_folder_that_is_no_checkout_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["--release", str(tmp_path)])
    assert "is not a checkout" in capsys.readouterr().err
