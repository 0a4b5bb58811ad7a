import re
import shlex
from pathlib import Path

from twinbench.cli.main import main

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"


def test_the_tutorial_does_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    statuses = []
    for language, first, rest in re.findall(r"```(\w+)\n(.*?)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if language == "python":
            Path(first.removeprefix("# ")).write_text(rest)
        else:
            words = shlex.split(first.removeprefix("$ twinbench"))
            statuses.append(main(words + ["--effort", "0.03"] * ("bench" in words)))
            printed = capsys.readouterr().out
            assert [line for line in rest.splitlines() if line not in printed] == []
    assert statuses == [0, 1, 0, 0]
    assert "my_triangle_count.py:solve" in Path("twinbench-results/report.html").read_text()
