import numpy as np
import pytest

ROWS = [("None", "NA"), ("mild", "null"), ("None", "null"), ("mild", "NA")] * 6
CLEAN = "ache,ward\n" + "".join(f"{a},{b}\n" for a, b in ROWS)


def with_column(name, cells):
    lines = zip([name, *cells], CLEAN.splitlines(), strict=True)
    return "".join(f"{cell},{line}\n" for cell, line in lines)


def rows_of(table):
    return list(table.to_pandas().itertuples(index=False, name=None))


SAME = {
    "words for nothing are states": CLEAN,
    "padding": CLEAN.replace(",", " ; "),
    "title": "Survey of May\n\n" + CLEAN,
    "an index": with_column("", range(24)),
    "a count": with_column("visit", range(100, 124)),
    "names": with_column("who", [f"p{row}" for row in range(24)]),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_table_however_it_was_saved(files, text):
    table = files.table(text)
    assert table.states == {"ache": ["mild", "None"], "ward": ["NA", "null"]}
    assert rows_of(table) == ROWS


MEASURED = with_column("mass", [50 + 1.5 * (7 * row % 24) for row in range(24)])
REFUSED = {
    "case": (CLEAN + "Mild,NA\n", "'ache' has both 'mild' and 'Mild'.*--spellings merge.*--spellings keep"),
    "full stop": (CLEAN + "mild.,NA\n", "'ache' has both 'mild.' and 'mild'"),
    "wide letters": (CLEAN + "ｍｉｌｄ,NA\n", "'ache' has both 'ｍｉｌｄ' and 'mild'"),
    "numbers": (with_column("dose", ["1", "2", "1.0"] * 8), "'dose' has both '1.0' and '1'"),
    "measured": (MEASURED, "'mass' has 24 different values.*--bin 'mass'.*--ignore 'mass'"),
    "free text": ("a,b\n" + "".join(f"t{row // 2},x\n" for row in range(600)), "'a' has 300 different"),
    "empty cell": (CLEAN + "mild,\n", "line 26, column 'ward'.*--drop-missing"),
    "no header": (CLEAN.partition("\n")[2], "line 1 recurs.*--no-header"),
    "details above": ("made,today\nby,us\n" + CLEAN + "mild,NA\n", "line 2 .*occurs again.*line 3.*--skip 2"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_table_is_refused_by_name_and_cause(files, text, cause):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{cause}"):
        files.table(text)


def test_spellings_merge_or_stay_apart_as_asked(files):
    text = "gene,b\nAa,x\naa,x\nAA,x\nab,y\n"
    assert [row[0] for row in rows_of(files.table(text, spellings="keep"))] == ["Aa", "aa", "AA", "ab"]
    assert [row[0] for row in rows_of(files.table(text, spellings="merge"))] == ["AA", "AA", "AA", "ab"]


def test_an_accent_is_one_state_however_it_is_composed(files):
    table = files.table("a,b\ncaf\u00e9,x\ncafe\u0301,y\ntea,x\n")
    assert [row[0] for row in rows_of(table)] == ["café", "café", "tea"]


def test_numbered_states_are_in_the_order_of_their_values(files):
    assert files.table("a,b\n10,x\n9,x\n-1,y\n").states["a"] == ["-1", "9", "10"]


def test_a_name_is_never_a_pattern(files):
    text = MEASURED.replace("ache", "*").replace("mass", "^.*$") + "1,,NA\n"
    assert list(files.table(text, bin=["1"], drop_missing=True, missing=["?"]).states) == [
        "'^.*$'",
        "'*'",
        "ward",
    ]


def test_a_header_may_start_like_a_comment(files):
    assert list(files.table(CLEAN.replace("ache", "# of aches"), skip=0).states) == ["# of aches", "ward"]


def test_bins_hold_equally_many_rows_and_are_named_for_their_ranges(files):
    table = files.table(MEASURED, bin=["mass"])
    assert table.states["mass"] == ["from_50_to_60.5", "over_60.5_to_72.5", "over_72.5_to_84.5"]
    assert "Cut 'mass' into [50, 60.5], (60.5, 72.5], (72.5, 84.5]." in table.notes
    assert table.codes[:, 0].tolist() == [7 * row % 24 // 8 for row in range(24)]


@pytest.mark.parametrize(
    ("values", "sizes"), [([0] * 22 + [1, 2], [22, 2]), ([1, 2] + [9] * 22, [2, 22]), ([5] * 24, [24])]
)
def test_a_common_value_leaves_no_bin_empty(files, values, sizes):
    table = files.table(with_column("dose", values), bin=["dose"])
    assert np.bincount(table.codes[:, 0], minlength=len(table.states["dose"])).tolist() == sizes


def test_a_measured_column_can_be_taken_as_it_is(files):
    assert len(files.table(MEASURED, states=["mass"]).states["mass"]) == 24


def test_a_dropped_row_leaves_no_state_behind(files):
    table = files.table(CLEAN + "rare,NA\n", missing=["NA"], drop_missing=True)
    assert table.states == {"ache": ["mild", "None"], "ward": ["null"]}
    assert len(table.codes) == 12
