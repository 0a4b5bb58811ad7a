import re
import shlex
from importlib import import_module

import pytest

from twinbench.cli import main, scale


@pytest.mark.parametrize("name", ["main", *main.COMMANDS])
def test_the_examples_in_the_help_are_valid_commands(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main.main(["--help"] if name == "main" else [name, "--help"])
    printed = capsys.readouterr().out.replace("\\\n", "")
    examples = re.findall(r"(?m)^  twinbench (.*)", printed)
    assert len(examples) == import_module(f"twinbench.cli.{name}").__doc__.count("\n  twinbench ")
    for example in examples:
        assert not getattr(main._parse(shlex.split(example)), "further", [])


def test_an_interrupted_sweep_says_how_to_resume(monkeypatch, capsys):
    def interrupted(_arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(scale, "_start_ranks", interrupted)
    assert main.main(["scale", "outliers"]) == 130
    assert "run the same command with --resume" in capsys.readouterr().err
