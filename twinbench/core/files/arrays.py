"""The formats that hold arrays: NumPy's, SciPy's sparse matrices, MATLAB's, HDF5 and Matrix Market."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from twinbench.core.files.formats import Format
from twinbench.core.files.options import Options
from twinbench.core.files.source import Source, chosen, require_room, zip_members

Array = Any
"""A NumPy array, or a SciPy sparse one."""

_USUAL_NAMES = ("X", "A")  # Of the points in ODDS and ADBench, and of the matrix in SuiteSparse.


def is_sparse(array: Array) -> bool:
    """Whether `array` is SciPy's, without the time that importing SciPy takes."""
    return hasattr(array, "tocoo")


def read_array(source: Source, kind: Format, options: Options) -> tuple[Array, list[str]]:
    """The array that holds the data, and notes on which it is."""
    if kind is Format.NPY:
        mapped = source.is_plain
        return np.load(source.path if mapped else io.BytesIO(source.read()), "r" if mapped else None), []
    if kind is Format.MATRIX_MARKET:
        return _read_matrix_market(source.text(options.encoding)), []
    reader = {Format.NPZ: _read_npz, Format.MATLAB: _read_matlab, Format.HDF5: _read_hdf5}[kind]
    name, array = reader(source)
    return array, [f"Read the array {name!r}."] if name else []


def _pick(source: Source, shapes: Mapping[str, tuple[int, ...]]) -> str:
    """The array that the user names, or one of a usual name, or the only matrix."""
    names = list(shapes)
    usual = [name for name in names if name.rpartition("/")[2] in _USUAL_NAMES]
    matrices = [name for name in names if len(shapes[name]) == 2 and min(shapes[name]) > 1]
    return chosen("array", names, [source.part] if source.part else usual or matrices or names)


def _read_npz(source: Source) -> tuple[str, Array]:
    require_room(sum(zip_members(source).values()))
    content = source.read()
    with np.load(io.BytesIO(content)) as archive:
        if {"format", "shape", "data"} <= set(archive):
            from scipy.sparse import load_npz

            return "", _checked(load_npz(io.BytesIO(content)))
        name = _pick(source, dict.fromkeys(archive, ()))
        return name, archive[name]


def _read_matlab(source: Source) -> tuple[str, Array]:
    from scipy.io import loadmat

    arrays: dict[str, Array] = {}
    for name, value in loadmat(io.BytesIO(source.read()), simplify_cells=True).items():
        fields = {f"{name}/{key}": each for key, each in value.items()} if isinstance(value, dict) else {}
        arrays |= fields or {name: value}
    shapes = {name: array.shape for name, array in arrays.items() if getattr(array, "ndim", 0)}
    name = _pick(source, shapes)
    return name, _checked(arrays[name])


def _read_hdf5(source: Source) -> tuple[str, Array]:
    """MATLAB 7.3 saves in HDF5 too, with rows and columns exchanged."""
    import h5py

    with source.open() as stream, h5py.File(stream) as file:
        names: list[str] = []
        file.visit(names.append)
        if any("pandas_type" in file[name].attrs or "MATLAB_sparse" in file[name].attrs for name in names):
            raise ValueError("it holds pandas' or MATLAB's own objects. Save it as Parquet, or with save -v7")
        stored = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        name = _pick(source, {name: array.shape for name, array in stored.items()})
        require_room(stored[name].nbytes)
        array = np.asarray(stored[name])
        return name, array.T if "MATLAB_class" in stored[name].attrs else array


def _read_matrix_market(text: str) -> Array:
    from scipy.io import mminfo, mmread

    # SciPy needs the banner to the letter, and reads past the end of a last line that has no line feed.
    content = (re.sub(r"(?i)\A\s*%+ ?MatrixMarket", "%%MatrixMarket", text, count=1).rstrip() + "\n").encode()
    require_room(len(content), mminfo(io.BytesIO(content))[2], 2)
    return mmread(io.BytesIO(content))


def _checked(array: Array) -> Array:
    """`array`, once the indices of a compressed one are known to lie inside it: SciPy trusts them."""
    if hasattr(array, "check_format"):
        array.check_format()
    return array
