"""The report in a real browser, with no network, at a phone's width."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from playwright.sync_api import sync_playwright

from tests.runs import run
from tests.studies import results_of, study
from twinbench.benchmarks import store
from twinbench.reports import formats, style
from twinbench.reports.compose import compose
from twinbench.reports.studies.compose import compose_study

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    if not BROWSER:
        pytest.skip("no Chromium on the path")
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(formats.html(compose([run(name=NAME)])), encoding="utf-8")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=BROWSER, args=QUIET) as browser,
    ):
        page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        yield page, [url for url in requests if url != path.as_uri()]


def test_the_page_needs_nothing_but_itself_and_shows_a_name_as_text(opened):
    page, other_requests = opened
    assert other_requests == []
    assert page.get_by_role("cell", name=NAME, exact=True).first.is_visible()


def test_a_phone_shows_the_verdict_first_and_never_scrolls_sideways(opened):
    page, _ = opened
    box = page.locator(".verdict").bounding_box()
    assert box["y"] + box["height"] < 740
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_text_in_figures_is_legible_on_a_phone(opened):
    page, _ = opened
    heights = page.evaluate(
        "[...document.querySelectorAll('svg text')].map(t => t.getBoundingClientRect().height)"
    )
    assert min(heights) >= 8


def test_no_column_is_cut_off_at_1100_pixels(opened):
    runs = store.load(Path(__file__).parents[1] / "benchmarks/format-1.json")
    wide = study({f"contender number {number}": [-1234.5, -1200.25] for number in range(10)})
    page = opened[0].context.browser.new_page(viewport={"width": 1100, "height": 800}, offline=True)
    for document in compose([runs]), compose_study(results_of(wide)):
        page.set_content(formats.html(document))
        widths = "[...document.querySelectorAll('.scroll')].map(each => each.scrollWidth - each.clientWidth)"
        assert set(page.evaluate(widths)) == {0}


# Machado, Oliveira and Fernandes (2009): what a dichromat sees, as a map of linear RGB.
DICHROMATS = {
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
}


def least_difference(colours, vision):
    """The distance in sRGB, from 0 to √3, between the two of `colours` that look most alike."""
    seen = (np.array([to_rgb(each) for each in colours]) ** 2.2 @ np.transpose(vision)).clip(0, 1) ** (
        1 / 2.2
    )
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2))


@pytest.mark.parametrize("vision", DICHROMATS.values(), ids=DICHROMATS)
def test_colour_blind_readers_can_tell_the_colours_apart(vision):
    assert least_difference(["#d62728", "#2ca02c", "#ff7f0e"], DICHROMATS["protanopia"]) < 0.1
    assert least_difference(style.COLOURS, vision) > 0.1
