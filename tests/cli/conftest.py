import json

import pytest

from twinbench.cli.main import main


@pytest.fixture
def ask(capsys):
    """Run a command in this process, and return what it prints under --json. It must end with `status`."""

    def run(*arguments, status=0):
        ended = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert ended == status, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def on_ranks(mpiexec):
    """Run `commands` in one MPI job, in `tmp_path`, and return all that they print under --json."""

    def run(ranks, *commands):
        calls = [[*command.split(), "--json"] for command in commands]
        source = f"from twinbench.cli.main import main; [main(call) for call in {calls}]"
        return list(map(json.loads, mpiexec(ranks, source).stdout.splitlines()))

    return run
