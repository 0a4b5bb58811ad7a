import io
from pathlib import Path

import pytest

from twinbench.core.files import graphs, points, tables
from twinbench.core.files.options import Options
from twinbench.core.ranks import Ranks


def saved(write):
    """The bytes that ``write(stream)`` writes."""
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


class Files:
    """Reads a path, or text or bytes after saving them under `name`."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="data.csv"):
        if isinstance(content, Path):
            return content
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def points(self, content, name="data.csv", **options):
        return points.read_points([self.save(content, name)], Options(**{"scale": "none"} | options), Ranks())

    def table(self, content, name="data.csv", **options):
        return tables.read_table([self.save(content, name)], Options(**options), Ranks())

    def variables(self, content, name="data.csv", **options):
        return tables.read_variables([self.save(content, name)], Options(**options), Ranks())

    def graph(self, content, name="data.csv", **options):
        return graphs.read_edges([self.save(content, name)], Options(**options), Ranks())

    def edges(self, content, name="data.csv", **options):
        return self.graph(content, name, **options).ends.rows()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(tmp_path_factory.mktemp("files"))
