import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

from twinbench.cli.main import COMMANDS
from twinbench.core.families import FAMILIES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCE = (ROOT / "docs/api.md").read_text()
SECTIONS = dict(re.findall(r"(?ms)^## \[`(\w+)`\](.*?)(?=^## )", REFERENCE))


def without_annotations(function):
    signature = inspect.signature(function)
    parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return str(inspect.Signature(parameters))


@pytest.mark.parametrize("module", [*FAMILIES, "verification", "suite"])
def test_the_reference_page_has_the_true_signatures(module):
    calls = re.findall(r"(?m)^\| `([\w.]+)(\(.*?\))` \|", SECTIONS[module])
    assert calls
    for name, signature in calls:
        assert signature == without_annotations(pkgutil.resolve_name(f"twinbench.{module}.{name}"))


@pytest.mark.parametrize("family", [*FAMILIES, "suite"])
def test_the_reference_page_has_every_public_name(family):
    public = importlib.import_module(f"twinbench.{family}").__all__
    assert not set(public) - set(re.findall(r"`(\w+)", SECTIONS[family]))


def test_the_reference_page_has_every_command():
    assert set(COMMANDS) <= set(re.findall(r"`(\w+)`", REFERENCE.partition("## Commands")[2]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
        path = page.parent / (target or page.name)
        assert path.exists()
        text = re.sub(r"\]\(.*?\)", "", path.read_text()) if heading else ""  # A heading may be a link.
        headings = [re.sub(r"[^\w -]", "", each) for each in re.findall(r"(?m)^#+ (.*)", text.lower())]
        assert heading in ["", *(each.replace(" ", "-") for each in headings)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text()], ids=lambda page: page.name
)
def test_the_examples_in_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        page.read_text().replace("```", ""), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed
