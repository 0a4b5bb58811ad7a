"""Which tables are read as measurements, and what they then hold."""

import numpy as np
import pytest

from twinbench.core.files.measurements import MeasuredTable

ROWS = [(50 + 1.5 * (7 * row % 30), 11 * row % 30 + 140) for row in range(30)]
BODY = "".join(f"{mass},{height}\n" for mass, height in ROWS)
CLEAN = "mass,height\n" + BODY


def with_column(name, cells, text=CLEAN):
    return "".join(f"{cell},{line}\n" for cell, line in zip([name, *cells], text.splitlines(), strict=True))


SAME = {
    "plain": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a title": "Weighing of May\n\n" + CLEAN,
    "no header": BODY,
    "units": "mass,height\n" + BODY.replace(",", " kg,"),
    "an index": with_column("", range(30)),
    "names": with_column("who", [f"p{row}" for row in range(30)]),
    "dates": with_column("day", [f"2024-05-{day:02}" for day in range(1, 31)]),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_measurements_however_they_were_saved(files, text):
    assert files.variables(text).values.tolist() == list(map(list, ROWS))


DOSES = with_column("dose", [0.5, 1, 1.5] * 10)
REFUSED = {
    "words": (
        with_column("sex", "fm" * 15),
        "discrete columns 'sex'.*--ignore 'sex' to leave them out. For.*--bin",
    ),
    "doses": (DOSES, "discrete columns 'dose'.*--ignore 'dose'.*--continuous.*'mass' has 30.*--bin"),
    "free text": (with_column("note", [f"t{row // 2}" for row in range(30)]), "discrete columns 'note'"),
    "a gap": (CLEAN + "NA,150\n", "line 32, column 'mass': the value is missing.*--drop-missing"),
    "infinite": (CLEAN + "inf,150\n", "line 32, column 'mass': 'inf' is infinite"),
    "a word": (CLEAN + "heavy,150\n", "line 32, column 'mass': 'heavy' is not a number"),
    "a mark": (CLEAN + "-999,150\n", "'-999' lies far.*--measure 'mass'"),
    "totals": (CLEAN + "{},{}\n".format(*np.sum(ROWS, axis=0)), "line 32 is the sum"),
    "wavelengths": (
        "400.5,401.5,402.5\n" + BODY.replace("\n", ",0.25\n"),
        "--header",
    ),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_table_is_refused_by_name_and_cause(files, text, cause):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{cause}"):
        files.variables(text)


def test_each_way_out_of_a_mixed_table_works(files):
    assert files.variables(DOSES, ignore=["dose"]).names == ["mass", "height"]
    for said in {"continuous": True}, {"measure": ["dose"]}:
        assert files.variables(DOSES, **said).values[:3, 0].tolist() == [0.5, 1, 1.5]
    assert files.variables(DOSES, bin=[""]).states["dose"] == ["0.5", "1", "1.5"]
    with pytest.raises(ValueError, match="words, not numbers, in 'sex'"):
        files.variables(REFUSED["words"][0], continuous=True)


def test_a_few_numbers_are_states_unless_they_are_said_to_be_measurements(files):
    assert files.variables(DOSES, columns=["dose"]).states == {"dose": ["0.5", "1", "1.5"]}
    short = "".join(with_column("", range(30)).splitlines(keepends=True)[:7])
    assert "Pass --continuous" in files.variables(short).notes[-1]
    assert files.variables(short, continuous=True).values.tolist() == list(map(list, ROWS[:6]))


def test_many_whole_numbers_are_measurements_unless_they_are_said_to_be_states(files):
    assert isinstance(files.variables(CLEAN, columns=["height"]), MeasuredTable)
    assert len(files.variables(CLEAN, columns=["height"], continuous=False).states["height"]) == 30
    with pytest.raises(ValueError, match="the column 'mass' has 30 different values, too many"):
        files.variables(CLEAN, continuous=False)


def test_rows_are_dropped_and_repeated_as_asked(files):
    text = with_column("n", [2, *[1] * 29]) + "1,?,150\n"
    table = files.variables(text, counts="n", drop_missing=True)
    assert table.values.tolist() == list(map(list, [ROWS[0], *ROWS]))
