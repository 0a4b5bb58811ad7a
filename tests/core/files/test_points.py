import re

import numpy as np
import pytest

POINTS = [[0.5, 3.0], [1.25, -2.0], [7.0, 4.5], [2.0, 0.125]]
ROWS = "0.5,3\n1.25,-2\n7,4.5\n2,0.125\n"
CLEAN = "x,y\n" + ROWS


def prefixed(header, *cells):
    return f"{header},x,y\n" + "".join(
        f"{cell},{row}\n" for cell, row in zip(cells, ROWS.split(), strict=True)
    )


SAME = {
    "no header": ROWS,
    "no final line end": CLEAN.rstrip(),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": ROWS.replace(",", " ").replace(".", ","),
    "decimal commas in quotes": 'x,y\n"0,5",3\n"1,25",-2\n7,"4,5"\n2,"0,125"\n',
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "aligned": "   x      y\n 0.5 \t    3\n1.25     -2 \n\t7    4.5\n   2  0.125\n",
    "title and gaps": "Batch 7 of 12,\n,\n" + CLEAN.replace("7,", "\n  \n,\n7,") + ",\n,\n",
    "title with no separator": "Batch 7\n" + ROWS,
    "comments": "# made, by, us\n% twice\n" + CLEAN.replace("7,", '# half " way\n7,'),
    "rules": "```\n=======\nx y\n------ ------\n" + ROWS.replace(",", " ") + "------ ------\n```\n",
    "Markdown": "| x | y |\n|--:|:--|\n" + "".join(f"| {x} | {y} |\n" for x, y in POINTS),
    "psql": "+--+--+\n| x| y|\n|--+--|\n"
    + "".join(f"|{x}|{y}|\n" for x, y in POINTS)
    + "+--+--+\n(4 rows)\n",
    "Fortran": "".join(f"{x:.4E} {y:.4E}\n" for x, y in POINTS).replace("E", "D"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "x,y\n" + ROWS.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "−"),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    "names that are patterns": "*,^y$\n" + ROWS,
    "a name on two lines": '"x\n(cm)",y\n' + ROWS,
    "labels": prefixed("part", '"a, b"', "# 4", "007", '5" pipe'),
    "labels after spaces": prefixed("part", ' "a, b"', "b", "c", "d"),
    "dates": prefixed("day", "01.02.2024", "02.02.2024", "03.02.2024", "04.02.2024"),
    "a count": prefixed("n", 11, 12, 13, 14),
    "shuffled ids": prefixed("customer_id", 907, 13, 5000, 2),
    "a filtered index": prefixed("", 0, 4, 5, 9),
    "pandas' numbered columns": prefixed("", 0, 1, 2, 3).replace("x,y", "0,1"),
    "an empty column": prefixed("remark", "", "", "", ""),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_points_however_they_were_saved(files, text):
    read = files.points(text)
    assert read.values.tolist() == POINTS
    assert read.places["row"].to_list() == [0, 1, 2, 3]


REFUSED = {
    "empty cell": (CLEAN.replace("4.5", ""), "line 4, column 'y'.*--drop-missing"),
    "NA": (CLEAN.replace("4.5", "NA"), "line 4, column 'y'.*--drop-missing"),
    "NaN": (CLEAN.replace("4.5", "NaN"), "line 4, column 'y'.*--drop-missing"),
    "NA in the first row": ("NA,NA\n" + ROWS, "line 1, column 'column 1'.*--drop-missing"),
    "short first row": ("4.5\n" + ROWS, "1 on line 1.*--skip 1"),
    "typo": (CLEAN.replace("4.5", "4.S"), "line 4, column 'y': '4.S' is not a number"),
    "typo in the first row": ("4.S,1\n" + ROWS, "line 1 .*--header.*--no-header"),
    "infinity": (CLEAN.replace("4.5", "-inf"), "line 4, column 'y': '-inf' is infinite"),
    "overflow": (CLEAN.replace("4.5", "1e999"), "line 4, column 'y': '1e999' is infinite"),
    "long row": (CLEAN.replace("4.5", "4,5"), "line 4 has more cells"),
    "commas for both": ("x,y\n0,5,3,1\n1,2,2,5\n", "2 on line 1, but 4 on line 2"),
    "one column of commas": ("x\n0,5\n1,25\n3,5\n", "line 2 may hold one number.*--separator"),
    "thousands or decimals": ("x;y\n1,234;2\n5,678;3\n", "line 2, column 'x'.*'1,234'.*--decimal"),
    "both marks": ("x;y\n1,5;2.5\n5,25;3\n", "line 2, column 'y'.*decimal mark ','"),
    "two currencies": (prefixed("cost", "$4", "€5.50", "$1", "$9"), r"line 3, .*'€5.50' is not in '\$'"),
    "units": ("x,y\ncm,cm\n" + ROWS, "line 2, column 'x': 'cm' is not a number"),
    "header again": (CLEAN + CLEAN, "line 6 repeats the header.*--drop-lines 6"),
    "years": ("2019,2020,2021\n5,1,7\n3,9,2\n", "line 1 may number the columns"),
    "one name twice": ("x,x\n" + ROWS, "names two columns 'x'"),
    "open quote": (prefixed("part", "a", "b", '"c', "d"), "line 4 opens a quote"),
    "totals": (prefixed("p", *"abcd") + "e,1,1\nSumme,11.75,6.625\n", "line 7 is the sum.*--footer 1"),
    "only words": ("a,b\nc,d\ne,f\n", "no column of numbers"),
    "after a cell on two lines": (prefixed("p", '"a\nb"', "b", "c", "d").replace("4.5", "x"), "line 5, col"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_file_is_refused_by_name_and_cause(files, text, cause):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{cause}"):
        files.points(text)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("x;y\n1,234;2\n5,678;3\n", {"decimal": ","}, [[1.234, 2], [5.678, 3]]),
        ("x;y\n1,234;2\n5,678.5;3\n", {"decimal": "."}, [[1234, 2], [5678.5, 3]]),
        ("x;y\n1.234;2\n5.678,5;3\n", {"decimal": ","}, [[1234, 2], [5678.5, 3]]),
        ("x\n0,5\n1,25\n", {"separator": ";"}, [[0.5], [1.25]]),
        ("2019,2020\n" + ROWS, {"header": True}, POINTS),
        ("0,1\n" + ROWS, {"header": False}, [[0, 1], *POINTS]),
        ("by,me\non,Monday\n" + CLEAN, {"skip": 2}, POINTS),
        (CLEAN + "end of,file\n\n", {"footer": 1}, POINTS),
        (prefixed("c", 5, 5, 1, 5), {"ignore": ["c"]}, POINTS),
        (prefixed("c", 5, 5, 1, 5), {"columns": ["x,3"]}, POINTS),
        (prefixed("c", 5, 5, 1, 5), {"labels": ["1"]}, POINTS),
        (prefixed("n", 1, 2, 3, 4), {"columns": ["n"]}, [[1], [2], [3], [4]]),
        (CLEAN + "-999.0,1\n2,gone\n", {"missing": ["-999", "gone"], "drop_missing": True}, POINTS),
    ],
)
def test_an_option_settles_the_doubt(files, text, options, values):
    assert files.points(text, **options).values.tolist() == values


def test_an_unknown_column_is_named_beside_the_known(files):
    with pytest.raises(ValueError, match="--ignore names 'z'; the columns are 'x', 'y'"):
        files.points(CLEAN, ignore=["z"])


def test_rows_keep_their_place_in_the_file_when_others_are_dropped(files):
    read = files.points("Title\n\npart,x,y\na,1,2\nb,,3\n\n007,4,9\n", drop_missing=True)
    assert read.places.rows(named=True) == [
        {"row": 0, "line": 4, "label": "a"},
        {"row": 2, "line": 7, "label": "007"},
    ]
    notes = " ".join(read.notes)
    assert re.search(r"Measured 'x', 'y' in 2 rows.*above line 3.*'part'.*1 of 3 rows.*line 5", notes)


def test_a_row_of_nothing_but_missing_words_is_still_a_row(files):
    read = files.points("x,y\n1,2\ngone,gone\n4,9\n", missing=["gone"], drop_missing=True)
    assert read.places["row"].to_list() == [0, 2]


def test_a_late_fraction_is_not_rounded_to_the_first_rows(files):
    read = files.points("x,y\n" + "1,2\n" * 30_000 + "0.1234567890123456,1e-300\n")
    assert read.values[-1].tolist() == [0.1234567890123456, 1e-300]


def test_a_row_may_be_longer_than_any_cell(files):
    rows = np.arange(3 * 7_000).reshape(3, -1) / 7e5
    assert files.points("\n".join(",".join(map(str, row)) for row in rows)).values.tolist() == rows.tolist()


def test_a_sparse_column_is_judged_by_the_values_it_has(files):
    text = "x,y,remark\n1,2,\n3,5,{}\n" + "1,2,\n" * 9000
    assert files.points(text.format("odd")).columns == ["x", "y"]
    with pytest.raises(ValueError, match=r"line 2, column 'remark'.*missing"):
        files.points(text.format(7))


def test_a_lone_column_that_counts_is_measured(files):
    assert files.points("x\n1\n2\n3\n").values.tolist() == [[1], [2], [3]]


@pytest.mark.parametrize("unit", ["", "e200", "e-200"])
def test_a_column_that_would_decide_alone_needs_a_choice_of_scale(files, unit):
    text = "salary,years\n" + "".join(f"{a}{unit},{b}{unit}\n" for a, b in [(900, 3), (100, 9), (450, 1)])
    with pytest.raises(ValueError, match=r"'salary' holds 100.0%.*--scale none\|standard\|robust"):
        files.points(text, scale=None)


def test_a_constant_column_asks_for_no_scale(files):
    assert files.points("x,y\n0.1,5\n0.1,9\n0.1,2\n", scale=None).columns == ["x", "y"]


def test_scaling_gives_unit_spread_and_leaves_a_constant_at_zero(files):
    text = "a,b,c\n0,7,0\n10,7,0\n20,7,0\n30,7,0\n140,7,5\n"
    standard, robust = (files.points(text, scale=scale).values.T for scale in ("standard", "robust"))
    np.testing.assert_allclose(standard[0], np.array([-40, -30, -20, -10, 100]) / np.sqrt(2600))
    assert robust.tolist() == [[-1, -0.5, 0, 0.5, 6], [0] * 5, [0, 0, 0, 0, 2.5]]
    assert not standard[1].any()


def test_integers_that_a_float_would_round_keep_their_differences(files):
    text = "ns,y\n" + "".join(f"{17 * 10**17 + step},1e30\n" for step in (10, 0, 70))
    assert files.points(text).values.tolist() == [[10, 1e30], [0, 1e30], [70, 1e30]]


@pytest.mark.parametrize("mark", ["gone", "-999"])
def test_missing_empties_a_cell_and_not_its_row(files, mark):
    text = f"x,y,unused\n1,2,\n{mark},3,5\n4,9,{mark}\n7,5,6\n"
    read = files.points(text, missing=[mark], drop_missing=True, ignore=["unused"])
    assert read.values.tolist() == [[1, 2], [4, 9], [7, 5]]
    with pytest.raises(ValueError, match="line 3, column 'y': the value is missing"):
        files.points(f"x,y\n1,2\n3,{mark}\n4,9\n", missing=[mark])
