import importlib
import sys

import pytest

import twinbench.impl
from twinbench.impl.jit.thresholds import overridden

OWNER = """
from twinbench.impl.jit.decorators import kernel
LIMIT = FROZEN = FROZEN_ELSEWHERE = DEFAULT = 4
def limit(other=DEFAULT):
    return LIMIT + 0 * FROZEN * FROZEN_ELSEWHERE
@kernel
def frozen():
    return FROZEN
"""
IMPORTER = """
from twinbench.impl.jit.decorators import jitable
from twinbench.impl.owner import FROZEN_ELSEWHERE, LIMIT
def limit():
    return LIMIT
@jitable
def frozen():
    return FROZEN_ELSEWHERE
"""
NAMESAKE = "LIMIT = 4\ndef limit():\n    return LIMIT\n"


@pytest.fixture
def modules(tmp_path, monkeypatch):
    sources = {"owner": OWNER, "importer": IMPORTER, "namesake": NAMESAKE}
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr(twinbench.impl, "__path__", [*twinbench.impl.__path__, str(tmp_path)])
    yield [importlib.import_module(f"twinbench.impl.{name}") for name in sources]
    for name in sources:
        del sys.modules[f"twinbench.impl.{name}"]
        delattr(twinbench.impl, name)


def test_an_override_reaches_importers_but_no_namesake_and_is_undone(modules):
    with overridden(modules[0], LIMIT=9):
        assert [each.limit() for each in modules] == [9, 9, 4]
    assert [each.limit() for each in modules] == [4, 4, 4]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("MISSING", "no constant"),
        ("FROZEN", "compiled into the kernel frozen"),
        ("FROZEN_ELSEWHERE", "compiled into the kernel frozen"),
        ("DEFAULT", "would do nothing"),
    ],
)
def test_an_override_that_would_not_work_is_refused(modules, name, reason):
    with pytest.raises(ValueError, match=reason), overridden(modules[0], LIMIT=9, **{name: 9}):
        pass
    assert modules[0].LIMIT == 4
