import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.runs import run
from twinbench.benchmarks.results import Status, Timing
from twinbench.reports import formats
from twinbench.reports.compose import compose
from twinbench.reports.junit import junit
from twinbench.reports.latex import latex
from twinbench.reports.summary import headlines, verdict
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Failure, Fault

NAMES = ["<script>", "=1+1", "a|b", "50%_x", r"$\frac$", "*x* [y](z)", "_hidden"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        if data.strip():
            self.texts.append((self.tags[-1] if self.tags else "", data))


@pytest.fixture(scope="module", params=NAMES)
def named(request):
    return request.param, compose([run(name=request.param)])


def test_a_name_stays_text_in_html(named):
    name, document = named
    page = Page(formats.html(document))
    assert "script" not in page.tags
    assert {("td", name), ("text", name)} <= set(page.texts)


def test_a_name_stays_text_in_markdown(named):
    name, document = named
    page = Page(MarkdownIt("commonmark").enable("table").render(formats.markdown(document)))
    assert not {"script", "a"} & set(page.tags)
    assert ("td", name) in page.texts


def test_a_name_stays_text_in_svg(named):
    name, document = named
    *_, (file, quality) = formats.figures(document).items()
    assert file.replace("-", "").removesuffix(".svg").isalnum()
    assert list(ElementTree.fromstring(quality).itertext()).count(name) == 2  # On the axis and in the legend.


@pytest.mark.parametrize(
    ("name", "escaped"),
    [("<script>", r"\textless{}script\textgreater{}"), ("a|b", r"a\textbar{}b"), ("50%_x", r"50\%\_x")],
)
def test_a_name_stays_text_in_latex(name, escaped):
    tables = latex(compose([run(name=name)]))
    assert f"& {escaped} &" in tables
    assert name not in tables


@pytest.mark.parametrize(("name", "cell"), [("=1+1", "'=1+1"), ('a,"b"', 'a,"b"')])
def test_csv_has_every_raw_time_and_no_formula(name, cell):
    header, *rows = csv.reader(io.StringIO(formats.raw_times([run(name=name)])))
    assert header[-1] == cell
    found = [(row[header.index("contender")], row[header.index("seconds")]) for row in rows]
    assert found[:4] == [(cell, "0.01"), (cell, "0.011"), (cell, "0.012"), ("peer", "0.21")]


def failing():
    results = run(name="<script>")
    results.verdicts[0].checks[0].failure = Failure(
        Fault.WRONG, "got \x1b 1, expected 2", "values = [2]", "replay()"
    )
    return results


def test_junit_counts_failures_and_survives_control_characters():
    suite = ElementTree.fromstring(junit(failing().verdicts))[0]
    assert suite.get("errors") == "0"
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "values = [2]" in suite.find("testcase/failure").text


def test_junit_has_what_the_schema_of_ant_requires():
    root = ElementTree.fromstring(junit(failing().verdicts))
    suite = root[0]
    assert not root.attrib
    assert set(suite.attrib) == {
        "name",
        "package",
        "id",
        "timestamp",
        "hostname",
        "time",
        "tests",
        "failures",
        "errors",
        "skipped",
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", suite.get("timestamp"))
    assert [child.tag for child in suite] == ["properties", "testcase", "system-out", "system-err"]
    assert set(suite.find("testcase").attrib) == {"name", "classname", "time"}
    assert set(suite.find("testcase/failure").attrib) == {"type", "message"}


def test_the_headline_is_the_ratio_of_medians():
    assert headlines(run())[0].figure == "20×"


def test_the_headline_admits_that_a_peer_is_missing():
    results = run()
    results.comparisons[0].timings.append(
        Timing("x", Role.PEER, status=Status.NOT_RUN, note="x is not installed")
    )
    assert "fastest installed peer" in headlines(results)[0].meaning
    assert "fastest peer" in headlines(run())[0].meaning


def test_the_verdict_follows_the_gate_the_timed_answers_and_interruptions():
    wrong_on_the_clock = run()
    wrong_on_the_clock.comparisons[0].timings[0].status = Status.FAILED
    assert verdict(run()).text.startswith("Passed.")
    assert verdict(failing()).text == "Failed: <script> fails the gate on total."
    assert verdict(wrong_on_the_clock).text == "Failed: ours failed on ours."
    assert verdict(replace(run(), finished=False)).text.startswith("Unfinished")


def test_several_runs_get_a_history_under_the_newest_verdict():
    document = compose([replace(failing(), started="2027-02-01T00:00:00+00:00"), run()])
    assert document.verdict.text.startswith("Failed")
    assert document.blocks[0].title == "History"


def test_a_candidate_is_set_against_each_of_our_methods_if_nothing_else_ran():
    results = run(name="auto")
    (comparison,) = results.comparisons
    comparison.timings += [
        Timing("pc", Role.TUNED, seconds=[0.2]),
        Timing("Mine", Role.CANDIDATE, seconds=[0.1]),
    ]
    assert "Mine against pc" not in [each[0] for each in headlines(results)]
    del comparison.timings[1]
    assert ("Mine against pc", "2×", "as fast as pc on auto") in headlines(results)
