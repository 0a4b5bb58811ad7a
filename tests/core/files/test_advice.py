"""An ambiguous file gets a question whose advice leads to the right answer, and a clean file gets none."""

import argparse
import re
import shlex
from dataclasses import asdict

import networkx as nx
import numpy as np
import pytest
import scipy.io

from tests.core.files.conftest import saved
from twinbench.cli.reading import add_reading_arguments, options_from

RANDOM = np.random.default_rng(5)
POINTS = RANDOM.integers(800, 1300, (24, 3))
STATES = RANDOM.integers(0, 2, (40, 3))
SHUFFLED = RANDOM.permutation(24) + 100
EDGES = list(nx.karate_club_graph().edges)


def text(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def labelled(write=str):
    return [[f"shop {place}", *map(write, row)] for place, row in enumerate(POINTS)]


def followed(read, content, flag):
    """What `read` gives after one refusal, with the first advice that starts with `flag`, as it stands."""
    with pytest.raises(ValueError, match=re.escape(flag)) as refusal:
        read(content)
    advice = re.search(rf"{re.escape(flag)}(?: '[^']*'| \d[\d,]*)?", str(refusal.value))[0]
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser, ["outliers", "bayesnet", "graphs"])
    return read(content, **asdict(options_from(parser.parse_args(shlex.split(advice)), scale="none")))


HEAD, SUMS = ["shop", "a", "b", "c"], POINTS.sum(axis=0)
DOUBTFUL_POINTS = {
    "years": (text(["shop", 1990, 2000, 2010], *labelled()), "--header"),
    "wavelengths": (text([400.5, 401, 401.5], *POINTS), "--header"),
    "a rounded total": (text(HEAD, *labelled(), ["all", *SUMS + 3]), "--footer"),
    "one sum and two means": (text(HEAD, *labelled(), ["all", SUMS[0], 999, 999]), "--footer"),
    "a total first": (text(HEAD, ["world", *SUMS], *labelled()), "--drop-lines"),
    "a subtotal and a mean": (
        text(HEAD, *labelled()[:9], ["Subtotal", 1, 2, 3], *labelled()[9:], ["Mean", 4, 5, 6]),
        "--drop-lines",
    ),
    "units below the header": (text(HEAD, ["", "kg", "kg", "m"], *labelled()), "--drop-lines"),
    "two files joined": (text(HEAD, *labelled()[:9], HEAD, *labelled()[9:]), "--drop-lines"),
    "points for thousands": (
        text(HEAD, *labelled(lambda value: f"{value:,}".replace(",", ".")), separator="\t"),
        "--decimal ,",
    ),
    "a rare flag": (
        text([*HEAD, "it's bad"], *([*row, int(row[1] > "95")] for row in labelled())),
        "--labels",
    ),
    "classes with no header": (text(*np.column_stack([POINTS, np.arange(24) // 8])), "--labels"),
    "sorted classes": (text([*"abc", "kind"], *np.column_stack([POINTS, np.arange(24) // 8])), "--labels"),
    "a last row of deviations": (text(HEAD, *labelled(), ["spread", *POINTS.std(axis=0)]), "--footer"),
    "named statistics": (
        text(
            HEAD,
            ["Max", *POINTS.max(axis=0)],
            *labelled(),
            ["Count", 24, 24, 24],
            ["Variance", *POINTS.var(axis=0)],
        ),
        "--drop-lines",
    ),
    "shuffled numbers": (text(["lot", *"abc"], *np.column_stack([SHUFFLED, POINTS])), "--labels"),
    "sparse serials": (text(["SKU", *"abc"], *np.column_stack([SHUFFLED**3, POINTS])), "--labels"),
    "a last row of means": (text(*POINTS, POINTS.mean(axis=0).round(1)), "--footer"),
    "a last row of whole means": (text(HEAD, *labelled(), ["", *POINTS.mean(axis=0).round()]), "--footer"),
    "a mark for missing": (text("abc", *POINTS, [900, -999, 900]), "--missing=-999 --drop-missing"),
    "a high mark for missing": (text("abc", [9999, 900, 9999], *POINTS), "--missing=9999 --drop-missing"),
    "one name twice": (text("aab", *POINTS), "--header"),
    "infinity": (text("abc", *POINTS, [1, "-inf", 2]), "--missing=-inf --drop-missing"),
}


@pytest.mark.parametrize(("content", "flag"), DOUBTFUL_POINTS.values(), ids=DOUBTFUL_POINTS)
def test_the_advice_leads_to_the_points(files, content, flag):
    assert followed(files.points, content, flag).values.tolist() == POINTS.tolist()


def test_the_other_advice_keeps_what_was_doubted(files):
    assert followed(files.points, DOUBTFUL_POINTS["a total first"][0], "--keep-lines").values.shape == (25, 3)
    assert followed(files.points, DOUBTFUL_POINTS["a rare flag"][0], "--measure").values.shape == (24, 4)


def test_one_refusal_names_the_gaps_and_the_scale(files):
    with pytest.raises(ValueError, match=r"--drop-missing .*1 of 25.*'a' holds.*--scale"):
        files.points(text("abc", *POINTS * [100, 1, 1], [1, "", 1]), scale=None)
    with pytest.raises(ValueError, match="--ignore 'd' for columns that are mostly missing"):
        files.points(text("abcd", [1, 2, 3, 4], *([*row, ""] for row in POINTS)))


PLAIN_POINTS = {
    "thousands": text(HEAD, *labelled(lambda value: f'"{value:,.2f}"')),
    "German thousands": text(HEAD, *labelled(lambda value: f"{value:_},00".replace("_", ".")), separator=";"),
    "dollars": text(HEAD, *labelled(lambda value: f'"${value:,}.00"')),
    "euros": text(HEAD, *labelled("{},0 €".format), separator=";"),
    "percentages": text(HEAD, *labelled("{}%".format)),
    "units": text(HEAD, *labelled("{} km/h".format)),
    "compound units": text(HEAD, *labelled("{} mg/100ml".format)),
    "units and no header": text(*([f"{value}kg" for value in row] for row in POINTS)),
    "units as names": text(["400nm", "500nm", "600nm"], *POINTS),
    "a class": text([*"abc", "is_anomaly"], *np.column_stack([POINTS, np.arange(24) % 2])),
    "repeated ids": text(["user_id", *"abc"], *np.column_stack([np.arange(24) // 2 * 7, POINTS])),
    "shuffled serials": text(["sample_no", *"abc"], *np.column_stack([SHUFFLED, POINTS])),
    "Max and SD as names": text(HEAD, *labelled()[:-2], ["Max", *POINTS[-2]], ["SD", *POINTS[-1]]),
    "timestamps": text(["timestamp", *"abc"], *np.column_stack([np.arange(24) * 60, POINTS])),
    "seats": text(["seat", *"abc"], *([f"{n}{'ABCDEF'[n % 6]}", *row] for n, row in enumerate(POINTS))),
    "quarters": text(
        ["term", *"abc"], *([f"{1990 + n // 4}Q{n % 4 + 1}", *row] for n, row in enumerate(POINTS))
    ),
    "NumPy's header": "# a b c label\n" + text(*np.column_stack([POINTS, np.arange(24) % 2]), separator=" "),
    "R's header": '"a" "b" "c"\n'
    + text(*([f'"{3 * n}"', *row] for n, row in enumerate(POINTS)), separator=" "),
    "tabs that align": "".join(
        f"s{n}{chr(9) * (n % 3)} {a}\t{b}  {c}\n" for n, (a, b, c) in enumerate(POINTS)
    ),
}


@pytest.mark.parametrize("content", PLAIN_POINTS.values(), ids=PLAIN_POINTS)
def test_points_that_have_one_reading_need_no_option(files, content):
    assert files.points(content).values.tolist() == POINTS.tolist()


def test_whole_numbers_above_fractions_may_be_names_unless_they_are_the_origin(files):
    assert followed(files.points, text([901, 17, 55], *POINTS + 0.5), "--header").values.shape == (24, 3)
    assert files.points(text([0, 0, 0], *POINTS + 0.5)).values.shape == (25, 3)


def test_a_label_that_recurs_is_a_category_and_no_statistic(files):
    assert len(files.points(text(HEAD, *labelled(), *[["N", *POINTS.mean(axis=0)]] * 2)).values) == 26


def test_an_accountants_brackets_are_a_minus(files):
    assert files.points('a\n"($1,200.50)"\n-$3\n$7\n').values.tolist() == [[-1200.5], [-3], [7]]


NAMES = ["rain", "wet", "wind"]
DOUBTFUL_TABLES = {
    "numbers of states": (text(NAMES, [2, 2, 2], *STATES), "--drop-lines"),
    "two further headers": (text(NAMES, ["Rain?", "Wet?", "Wind?"], "xyz", *STATES), "--drop-lines"),
    "groups above the header": (text(["sky", "soil", "air"], NAMES, *STATES), "--skip"),
    "totals": (text(NAMES, *STATES, STATES.sum(axis=0)), "--drop-lines"),
    "two files joined": (text(NAMES, *STATES[:9], NAMES, *STATES[9:]), "--drop-lines"),
    "no header": (text(*STATES), "--no-header"),
    "question marks": (text(NAMES, *STATES[:9], *["???"] * 2, *STATES[9:]), "--drop-missing"),
    "NA among numbers": (text(NAMES, *STATES, [0, "NA", 1]), "--drop-missing"),
    **{
        f"{mark} among numbers": (
            text(NAMES, *STATES[:20], *[[0, mark, 1]] * 2, *STATES[20:]),
            "--drop-missing",
        )
        for mark in ("#NULL!", "n.a.", "--")
    },
    "a word in two columns of numbers": (
        text(NAMES, *STATES, *[[0, "k.A.", "k.A."]] * 2),
        "--missing k.A. --drop-missing",
    ),
    "NA among words": (
        text(NAMES, *np.array(["no", "yes"])[STATES], *[["NA", "NA", "no"]] * 2),
        "--missing NA --drop-missing",
    ),
    "names that repeat": (
        text(["who", *NAMES], *([f"p{n % 30}", *row] for n, row in enumerate(STATES))),
        "--ignore",
    ),
}


@pytest.mark.parametrize(("content", "flag"), DOUBTFUL_TABLES.values(), ids=DOUBTFUL_TABLES)
def test_the_advice_leads_to_the_table(files, content, flag):
    assert followed(files.table, content, flag).codes.tolist() == STATES.tolist()


@pytest.mark.parametrize("form", ["2024-01-{:02}", "{}/1/2024", "Mon {} Jan 2024", "2024-01-01 10:{:02}:00"])
def test_dates_label_the_rows_of_a_table(files, form):
    rows = ([form.format(place % 28 + 1), *row] for place, row in enumerate(STATES))
    assert list(files.table(text(["day", *NAMES], *rows)).states) == NAMES


@pytest.mark.parametrize(
    ("above", "first"),
    [
        ("# of storms,wet,wind\n", "# of storms"),
        ("# rain,wet,wind\n", "rain"),
        ("# by, us, today\nrain,wet,wind\n", "rain"),
    ],
)
def test_a_comment_is_the_header_only_if_no_other_follows(files, above, first):
    table = files.table(above + text(*STATES))
    assert (list(table.states), table.codes.tolist()) == ([first, "wet", "wind"], STATES.tolist())


def test_a_dash_beside_a_plus_is_a_state(files):
    assert files.table(text(NAMES, *np.array(["+", "-"])[STATES])).codes.tolist() == STATES.tolist()


def test_one_option_bins_every_measured_column_and_the_refusal_names_them_all(files):
    names = [f"m{place}" for place in range(15)]
    content = text(
        [*names, "wet"], *np.column_stack([np.random.default_rng(0).normal(size=(40, 15)), STATES[:, 1]])
    )
    with pytest.raises(ValueError, match=f"--ignore '{','.join(names)}'"):
        files.table(content)
    assert list(map(len, followed(files.table, content, "--bin").states.values())) == [3] * 15 + [2]
    assert all(repr(name) in files.points(content).notes[0] for name in names)


def edges(row, *header, separator=","):
    return text(*header, *(row(place, a, b) for place, (a, b) in enumerate(EDGES)), separator=separator)


def is_karate(read):
    return [tuple(int(str(end).lstrip("m")) for end in edge) for edge in read.ends.rows()] == EDGES


DOUBTFUL_GRAPHS = {
    "times first": edges(lambda n, a, b: (10**9 + 37 * n, a, b)),
    "small times first": edges(lambda n, a, b: (3 * n, a, b)),
    "row numbers first": edges(lambda n, a, b: (n, a, b)),
    "steps first": edges(lambda n, a, b: (n // 3, a, b)),
    "rounds first": edges(lambda n, a, b: (n // 3 + 1, a, b), ["round", "white", "black"]),
    "weights first": edges(lambda n, a, b: (n % 3 + 1, a, b)),
    "kinds between": edges(lambda n, a, b: (f"m{a}", ("likes", "knows")[n % 2], f"m{b}"), separator=" "),
    "contacts": edges(lambda n, a, b: (20 * n + 99, a, b, "AB"[a % 2], "AB"[b % 2])),
}


@pytest.mark.parametrize("content", DOUBTFUL_GRAPHS.values(), ids=DOUBTFUL_GRAPHS)
def test_the_advice_leads_to_the_ends(files, content):
    assert is_karate(followed(files.graph, content, "--columns"))


PLAIN_GRAPHS = {
    "arrows": edges(lambda n, a, b: (f"m{a}", "->", f"m{b}"), separator=" "),
    "tuples": edges(lambda n, a, b: (f"({a}", f" {b})")),
    "colons": edges(lambda n, a, b: (f"m{a}:", f"m{b}"), separator=" "),
    "numbered names": edges(lambda n, a, b: (f"m{a}", f"m{b}"), ["person_1", "person_2"]),
    "a named time first": edges(lambda n, a, b: (n % 9, a, b), ["timestamp", "u", "v"]),
    "a pair of names last": edges(lambda n, a, b: (f"x{n}", a, b), ["note", "user1", "user2"]),
    "groups above": edges(lambda n, a, b: (f"m{a}", f"m{b}", 0.5), ["Ends", "", "More"], ["from", "to", "w"]),
    "weeks first": edges(lambda n, a, b: (n // 3, a, b), ["week", "player1", "player2"]),
    "a few weights of 0": edges(lambda n, a, b: (a, b, n % 9), ["from", "to", "weight"]),
    "keys of one table": edges(lambda n, a, b: (a, b), ["employee_id", "manager_id"]),
    "parts in a game": edges(lambda n, a, b: (a, b), ["winner", "loser"]),
    "a span last": edges(lambda n, a, b: (a, b, n, n + 1), ["u", "v", "start", "end"]),
    "roles with a stem": edges(lambda n, a, b: (n % 9, n % 7, a, b, 1), ["p", "q", "from_id", "to_id", "r"]),
}


@pytest.mark.parametrize("content", PLAIN_GRAPHS.values(), ids=PLAIN_GRAPHS)
def test_edges_that_have_one_reading_need_no_option(files, content):
    assert is_karate(files.graph(content))


def test_a_total_is_no_edge(files):
    content = (
        "Calls of May\n" + edges(lambda n, a, b: (60 * n, a, b), ["time", "a", "b"]) + "Total,900,2000\n"
    )
    assert is_karate(followed(files.graph, content, "--drop-lines"))


def test_lists_of_neighbours_are_never_taken_for_edges(files):
    for graph in nx.karate_club_graph(), nx.relabel_nodes(nx.diamond_graph(), dict(enumerate("abcd"))):
        read = followed(files.graph, "\n".join(nx.generate_adjlist(graph)), "--adjacency lists")
        assert read.ends.rows() == [(str(a), str(b)) for a, b in graph.edges]


def test_lists_of_neighbours_may_have_a_header(files):
    graph = nx.relabel_nodes(nx.karate_club_graph(), "m{}".format)
    content = "person,friends\n" + "\n".join(nx.generate_adjlist(graph, ","))
    assert is_karate(followed(files.graph, content, "--adjacency lists --header"))
    with pytest.raises(ValueError, match="line 1 has words that occur nowhere else"):
        files.graph(content, adjacency="lists")


def test_edges_may_run_across_two_rows(files):
    assert is_karate(followed(files.graph, text(*np.transpose(EDGES)), "--adjacency ends"))


@pytest.mark.parametrize("names", [["bee0", "bee1", "bee2"], ["bee", "fly", "ant"]])
@pytest.mark.parametrize("corner", ["", "plant"])
def test_a_table_of_0_and_1_may_join_its_rows_to_its_columns(files, names, corner):
    content = text([corner, *names], *([f"p{n}", *row] for n, row in enumerate(STATES)))
    read = followed(files.graph, content, "--adjacency matrix --two-sided")
    assert read.ends.rows() == [(f"1:p{row}", f"2:{names[column]}") for row, column in np.argwhere(STATES)]
    assert read.isolated == (~STATES.any(axis=1)).sum() > 0


def test_a_zero_in_a_stacked_matrix_is_no_edge(files):
    rows = [(a, b, int((a, b) in EDGES)) for a in range(35) for b in range(35)]
    read = files.graph(text(["from", "to", "weight"], *rows))
    assert (is_karate(read), read.isolated) == (True, 1)
    for content in text(["u", "v", "met"], *rows), text(["u", "v", "weight"], *rows[1:]):
        assert is_karate(followed(files.graph, content, "--weights"))
        assert followed(files.graph, content, "--columns").ends.height >= 35 * 35 - 1


@pytest.mark.parametrize("name", ["n", "people"])
def test_a_frequency_table_gives_the_rows_that_it_counts(files, name):
    cases = np.unique(STATES, axis=0).repeat(range(2, 10), axis=0)
    rows = np.column_stack([range(8), *np.unique(cases, axis=0, return_counts=True)])
    content = text(["", *NAMES, name], *rows)
    assert followed(files.table, content, "--counts").codes.tolist() == cases.tolist()
    assert name in followed(files.table, content, "--states").states
    assert files.table(text(["a", "b", name], *STATES)).codes.tolist() == STATES.tolist()


def test_one_column_may_have_decimal_commas(files):
    def read(content, **options):
        return files.points(content, **options | {"scale": None}).values.ravel().tolist()

    for above in "", "Weight, kg\n":
        for values, flag in (
            (POINTS[:, 0] + 0.05, "--separator"),
            (POINTS[:, 0] + 0.5 + STATES[:24, 0] / 4, "--decimal ,"),
        ):
            content = above + "".join(f"{value:.2f}\n" for value in values).replace(".", ",")
            assert followed(read, content, flag) == read(content, decimal=",") == pytest.approx(values)


@pytest.mark.parametrize("names", [("userId", "movieId"), ("student", "course"), ("vet_id", "horse_id")])
def test_users_and_films_may_be_numbered_apart(files, names):
    content = edges(lambda n, a, b: (a, b, 4.5), [*names, "rating"])
    assert is_karate(followed(files.graph, content, "--no-two-sided"))
    graph = nx.Graph(followed(files.graph, content, "--two-sided").ends.rows())
    assert (nx.is_bipartite(graph), len(graph)) == (
        True,
        sum(len(set(side)) for side in zip(*EDGES, strict=True)),
    )


@pytest.mark.parametrize("seed", range(12))
def test_clean_files_get_no_question(files, seed):
    random = np.random.default_rng(seed)
    rows, width, separator = random.integers(30, 200), random.integers(2, 7), ",\t "[seed % 3]
    header = [[f"v{place}" for place in range(width)]]
    for points in random.normal(size=(rows, width)).round(3), random.integers(0, 99, (rows, width)):
        assert (
            files.points(text(*header[: seed % 2], *points, separator=separator)).values.tolist()
            == points.tolist()
        )
    states = random.integers(0, 3, (rows, width))
    assert files.table(text(*header, *states, separator=separator)).codes.tolist() == states.tolist()
    pairs = list(nx.barabasi_albert_graph(rows, 3, seed).edges)
    weighted = np.column_stack([pairs, random.integers(1, 9, (len(pairs), seed // 4))])
    assert files.edges(text(*weighted, separator=separator)) == pairs


@pytest.mark.parametrize("cell", ['="{}"', '"=""{}"""'])
def test_a_text_formula_is_its_text_unless_it_is_a_code(files, cell):
    rows = [[f"00{place}", *row] for place, row in enumerate(POINTS / 4)]
    points = files.points(text(*(map(cell.format, row) for row in [HEAD, *rows])))
    assert (points.columns, points.values.tolist()) == (HEAD[1:], (POINTS / 4).tolist())


def test_a_target_may_be_measured(files):
    content = text(["target", "b", "c"], *POINTS)
    assert followed(files.points, content, "--measure").values.tolist() == POINTS.tolist()
    assert followed(files.points, content, "--labels").columns == ["b", "c"]
    classes = np.column_stack([POINTS, np.arange(24) % 3])
    assert files.points(text([*"abc", "target"], *classes)).values.tolist() == POINTS.tolist()


def test_only_a_conventional_mark_far_from_the_rest_is_questioned(files):
    for outlier in -998, 9000, 999:
        assert files.points(text(*POINTS, [900, outlier, 900])).values[-1, 1] == outlier
    assert files.points(text(*POINTS % 500 + 490, [900, 999, 900])).values[-1, 1] == 999
    kept = followed(files.points, text(*POINTS, [-999, 9999, 900]), "--measure")
    assert kept.values[-1].tolist() == [-999, 9999, 900]


@pytest.mark.parametrize("shift", [0, -50])
def test_a_last_row_of_sums_is_questioned_whatever_its_signs_and_format(files, shift):
    points = np.random.default_rng(0).normal(shift, 1, (40, 3))
    rows = np.vstack([points, points.sum(axis=0)]).round(3)
    for content in text(*rows), saved(lambda stream: np.save(stream, rows)):
        assert followed(files.points, content, "--footer").values.tolist() == rows[:-1].tolist()
        assert followed(files.points, content, "--keep-lines").values.tolist() == rows.tolist()


def test_a_last_row_may_match_coarse_means_by_chance(files):
    assert len(files.points(text("abc", *POINTS % 5, [2, 2, 2])).values) == 25


@pytest.mark.parametrize("version", "45")
def test_an_array_may_be_transposed(files, version):
    def matlab(array):
        return saved(lambda stream: scipy.io.savemat(stream, {"data": array}, format=version))

    cases = np.tile(STATES[:, :2], (2, 1))
    assert followed(files.table, matlab(cases.T), "--transpose").codes.tolist() == cases.tolist()
    assert followed(files.points, matlab(cases.T), "--transpose").values.tolist() == cases.tolist()
    assert followed(files.points, matlab(cases.T), "--no-transpose").values.tolist() == cases.T.tolist()
    assert files.points(matlab(POINTS.T)).values.tolist() == POINTS.T.tolist()
    with pytest.raises(ValueError, match="only for an array"):
        files.points(text(*POINTS), transpose=True)


def test_matlab_4_may_be_big_endian(files):
    header = np.array([1000, *POINTS.shape, 0, 2], ">i4").tobytes() + b"X\0"
    assert files.points(header + POINTS.astype(">f8").tobytes("F")).values.tolist() == POINTS.tolist()
