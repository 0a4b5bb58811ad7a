import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter

from tests.core.files.conftest import saved
from twinbench.core.files import source

POINTS = [[0.1234567890123, 3.0], [1e-12, -2.0], [7.0, 4.5]]
TEXT = b"x,y\n0.1234567890123,3\n1e-12,-2\n7,4.5\n"


def zipped(**members):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(write)


def matlab_7_3(stream):
    with h5py.File(stream, "w", userblock_size=512) as file:
        file["X"], file["y"] = np.transpose(POINTS), [[0, 1, 0]]
        file["X"].attrs["MATLAB_class"] = "double"


def workbook(**sheets):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for line, row in enumerate(rows):
                    sheet.write_row(line, 1, row)

    return saved(write)


FORMATS = {
    "a.CSV.GZ": gzip.compress(TEXT),
    "a.csv.bz2": bz2.compress(TEXT),
    "a.csv.xz": lzma.compress(TEXT),
    "a.zip": zipped(**{"README.txt": "About", "__MACOSX/._a.csv": "", "data/a.csv": TEXT}),
    "a.feather": saved(pl.DataFrame(POINTS, ["x", "y"], orient="row").write_ipc),
    "a.mat": saved(
        lambda stream: scipy.io.savemat(stream, {"y": [[0], [1], [0]], "X": POINTS}, do_compression=True)
    ),
    "new.mat": saved(matlab_7_3),
    "sparse.npz": saved(lambda stream: scipy.sparse.save_npz(stream, scipy.sparse.coo_array(POINTS))),
    "a.parquet": saved(pl.DataFrame(POINTS, ["x", "y"], orient="row").write_parquet),
    "a.npy": saved(lambda stream: np.save(stream, np.asfortranarray(POINTS, ">f8"))),
    "records.npy": saved(lambda stream: np.save(stream, np.rec.fromrecords(POINTS, names="x,y"))),
    "a.npz": saved(lambda stream: np.savez_compressed(stream, y=[0, 1, 0], X=POINTS)),
    "one.npz": saved(lambda stream: np.savez(stream, POINTS)),
    "a.xlsx": workbook(cover=[["Results"]], data=[[], ["Title"], [], ["x", "y"], *POINTS]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_every_digit(files, name):
    assert files.points(FORMATS[name], name).values.tolist() == POINTS


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_known_on_standard_input(files, monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[name])))
    assert files.points(Path("-")).values.tolist() == POINTS


def test_an_archive_of_several_files_asks_for_one(files):
    archive = zipped(**{"a.csv": "x\n1\n", "b.xlsx": FORMATS["a.xlsx"]})
    with pytest.raises(ValueError, match=r"--part with one of: 'a\.csv', 'b\.xlsx'"):
        files.points(archive)
    assert files.points(archive, part="b.xlsx").values.tolist() == POINTS


def test_arff_measures_its_numbers_and_not_its_categories(files):
    head = "% note\n@RELATION 'a, b'\n@attribute 'x 1' real\n@attribute y integer\n@attribute kind {0,1}\n"
    rest = "@attribute day date 'yyyy'\n@data\n0.1234567890123,3,0,2001\n{0 1e-12, 1 -2}\n7, 4.5, 1, 'é, ?'\n"
    read = files.points(head + rest, "a.arff", ignore=["day"])
    assert (read.columns, read.values.tolist()) == (["x 1", "y"], POINTS)
    with pytest.raises(ValueError, match="line 11"):
        files.points(head + rest + "1,2\n", "a.arff")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x80\x04K\x01.", "pickle"), (b"1 1:0.5 2:3\n", "LIBSVM"), (b"<html><table>", "HTML")],
)
def test_a_format_that_is_not_read_is_named(files, content, cause):
    with pytest.raises(ValueError, match=cause):
        files.points(content)


def test_the_folders_of_partitioned_parquet_are_columns(files, tmp_path):
    frame = pl.DataFrame({"u": ["a", "b", "b"], "site": ["n/e", "n/e", "s"]})
    for (site,), part in frame.partition_by("site", as_dict=True, include_key=False).items():
        (folder := tmp_path / "run=1" / f"site={site.replace('/', '%2F')}").mkdir(parents=True)
        part.write_parquet(folder / "0.parquet")
        (folder / "_SUCCESS").touch()
    assert files.table(tmp_path / "run=1").to_pandas().to_dict("list") == frame.to_dict(as_series=False)


@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_is_empty_or_cut_short_is_refused_by_name(files, name, kept):
    with pytest.raises(ValueError, match=name):
        files.points(FORMATS[name][: int(kept * len(FORMATS[name]))], name)


@pytest.mark.parametrize("reader", ["points", "table", "graph"])
@pytest.mark.parametrize("text", ["", "\n \n", "# nothing\n", "left,right\n", "left,right\n,\n", "\x89PNG\0"])
def test_text_with_no_data_is_refused_by_name(files, reader, text):
    with pytest.raises(ValueError, match=r"data\.csv: "):
        getattr(files, reader)(text)


@pytest.mark.parametrize(("name", "cause"), [("absent.csv", "No such file"), ("", "Is a directory")])
def test_a_path_that_is_no_file_is_refused(files, tmp_path, name, cause):
    with pytest.raises(ValueError, match=f"{name}: {cause}"):
        files.points(tmp_path / name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("rows", "word"), [(1, "café"), (20_000, "café"), (1, "£5"), (1, "°"), (9, "Guë Töbä")]
)
def test_the_encodings_of_spreadsheets_are_read_and_named(files, encoding, rows, word):
    table = files.table(("a,b\n" + "tea,y\n" * rows + f"{word},x\n").encode(encoding))
    assert set(table.states["a"]) == {word, "tea"}
    assert (f"Read the text as {encoding}." in table.notes) == ("utf-8" not in encoding)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "shift-jis"])
def test_another_encoding_is_read_when_named(files, encoding):
    text = "a,b\ntea,y\n茶、湯,x\n茶＝,x\n".encode(encoding)
    with pytest.raises(ValueError, match=f"--encoding {encoding}"):
        files.table(text)
    assert "茶、湯" in files.table(text, encoding=encoding).states["a"]


def test_a_worksheet_is_chosen_by_name_and_reports_its_own_rows(files):
    book = workbook(notes=[["none"]], data=[[], ["part", "x"], ["007", 1.5], [], ["b", "2.S"], ["c", 4]])
    with pytest.raises(ValueError, match=r"line 5, column 'x': '2\.S'"):
        files.points(book, "a.xlsx", part="data")
    with pytest.raises(ValueError, match="--part with one of: 'May', 'June'"):
        files.points(workbook(May=POINTS, June=POINTS), "a.xlsx")


def test_a_worksheet_keeps_names_and_whole_numbers_apart(files):
    book = workbook(data=[["from", "to"], ["007", 7], [7, 123456789012345]])
    assert files.edges(book, "a.xlsx") == [("007", "7"), ("7", "123456789012345")]


def test_parquet_from_pandas_keeps_its_types_and_loses_its_index(files):
    frame = pd.DataFrame(POINTS, pd.Index([5, 9, 5], name="batch"), ["x", "y"]).assign(
        kind=pd.Categorical(["a", "b", "a"]), day=pd.date_range("2024", periods=3), tags=[[1], [], [2]]
    )
    read = files.points(saved(frame.to_parquet), "a.parquet")
    assert (read.values.tolist(), read.places["label"].to_list()) == (POINTS, ["a", "b", "a"])


def test_no_type_of_column_stops_the_read(files):
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(
        wait=pd.to_timedelta([1, 2, 90], "s"), raw=b"\xff"
    )
    assert files.points(saved(frame.to_parquet), columns=["x,y"]).values.tolist() == POINTS
    assert files.points(saved(frame.to_parquet)).values[:, 2].tolist() == [1, 2, 90]


def test_an_array_is_measured_as_it_stands(files):
    counted = np.array([[0, 5], [1, 3], [2, 9]], np.uint8)
    content = saved(lambda stream: np.save(stream, counted))
    assert files.points(content, "a.npy").values.tolist() == counted.tolist()
    assert files.edges(content, "a.npy") == [(0, 5), (1, 3), (2, 9)]
    assert files.table(content, "a.npy").states["column 2"] == ["3", "5", "9"]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        ([[1, 2], [3, np.inf]], r"row 1 \(from 0\), column 'column 2'.*infinite"),
        ([[1, np.nan], [3, np.nan]], r"row 0 \(from 0\).*missing"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.zeros((0, 2)), "no rows"),
        ([[1j]], "complex"),
        (np.array([[{}]]), "objects"),
        (np.zeros((1, source.MOST_COLUMNS + 1), bool), "limit is 100,000"),
    ],
)
def test_a_bad_array_is_refused(files, array, cause):
    with pytest.raises(ValueError, match=cause):
        files.points(saved(lambda stream: np.save(stream, array)), "a.npy")


def test_a_file_past_the_limit_is_refused_unread(files):
    path = files.save("")
    with path.open("wb") as sparse:
        sparse.truncate(source.MOST_BYTES + 1)
    with pytest.raises(ValueError, match="over 4,096 MiB"):
        files.points(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_a_small_archive_that_would_fill_the_memory_is_refused(files):
    bomb = files.save(gzip.compress(b"1,2\n" * (1 << 22)) * 200, "bomb.csv.gz")
    script = f"""
import pathlib, psutil, resource
from twinbench.core.files.source import open_source
from twinbench.core.ranks import Ranks
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (1 << 28), -1))
open_source(pathlib.Path({str(bomb)!r}), None, Ranks()).read()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "ValueError: reading it takes" in done.stderr
