"""Whatever the data and however it is saved, it comes back as it was, or is refused with a cause."""

import gzip
from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st


@dataclass
class Style:
    separator: str
    line_end: str
    mark: str
    quoted: bool
    padding: str
    above: str
    gap: int
    packed: bool

    def save(self, files, rows):
        def cell(text):
            marks = ",; " if self.separator == " " else self.separator  # Else `a b,c` could be read two ways.
            needed = any(letter in text for letter in f'{marks}"\n')
            inner = '"' + text.replace('"', '""') + '"' if self.quoted or needed else text
            return self.padding + inner + self.padding

        lines = [self.separator.join(map(cell, row)) for row in rows]
        lines.insert(self.gap, "")
        text = self.mark + self.above.format(self.separator) + "\n".join(lines)
        content = text.replace("\n", self.line_end).encode()
        return files.save(gzip.compress(content), "a.txt.gz") if self.packed else files.save(content)


styles = st.builds(
    Style,
    separator=st.sampled_from(",;\t| "),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    quoted=st.booleans(),
    padding=st.sampled_from(["", " ", "  "]),
    above=st.sampled_from(["", "sep={}\n", "# a note, of sorts\n", "Title\n\n"]),
    gap=st.integers(0, 9),
    packed=st.booleans(),
)
numbers = st.floats(-1e300, 1e300)
words = st.sampled_from(
    ["NA", "None", "null", "a b", "x,y", 'say "so"', "é", "u;v", "two\nlines", "#1", "<5"]
)


@given(st.lists(st.tuples(numbers, numbers, numbers), min_size=1, max_size=8), styles, st.booleans())
def test_points_come_back_to_the_last_digit(files, points, style, commas):
    commas = commas and style.separator == ";"
    rows = [[f"{x:.17e}".replace(".", "," if commas else ".") for x in point] for point in points]
    path = style.save(files, [["a", "b", "c"], *rows])
    read = files.points(path, columns=["a,b,c"], measure=["a,b,c"], footer=0)
    assert list(map(tuple, read.values.tolist())) == points


@given(st.lists(st.tuples(words, words), min_size=1, max_size=8), styles)
def test_states_come_back_as_written(files, rows, style):
    table = files.table(style.save(files, [("left", "right"), *rows]), states=["left,right"])
    assert list(table.to_pandas().itertuples(index=False, name=None)) == rows


@given(st.lists(st.tuples(*[st.integers(-(2**63), 2**63 - 1)] * 2), min_size=1, max_size=8), styles)
def test_edges_come_back_exactly(files, edges, style):
    assert files.edges(style.save(files, [map(str, edge) for edge in edges]), header=False) == edges


@settings(max_examples=300)
@given(st.text('0123 ,;.\t\n\n\n"#e-aé', max_size=40), st.sampled_from(["points", "table", "graph"]))
def test_any_text_is_read_or_refused_in_our_own_words(files, text, reader):
    message = "data.csv: "
    try:
        getattr(files, reader)(text)
    except ValueError as error:
        message = str(error)
    assert "data.csv: " in message
    assert "cannot be read" not in message
