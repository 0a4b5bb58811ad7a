"""A report's table on a terminal."""

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from twinbench.reports.document import Table, Tone

_STYLES = {Tone.PLAIN: "", Tone.GOOD: "blue", Tone.BAD: "bold red", Tone.FAINT: "dim", Tone.STRONG: "bold"}


def show_table(console: Console, table: Table) -> None:
    columns = (rich.table.Column(Text(name), overflow="fold") for name in table.header)
    shown = rich.table.Table(
        *columns, title=Text(table.caption), title_justify="left", box=rich.box.SIMPLE_HEAD
    )
    for row in table.cells:
        shown.add_row(*(Text(cell.text, _STYLES[cell.tone]) for cell in row))
    console.print(shown)
