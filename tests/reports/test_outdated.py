from tests.runs import run
from twinbench.reports import outdated


def test_only_untouched_files_of_earlier_results_are_removed(tmp_path):
    def draw(results, *names):
        for name in names:
            (tmp_path / name).write_text(results.started)
        outdated.remove(tmp_path, [tmp_path / name for name in names], [results])
        return {path.name for path in tmp_path.rglob("[!.]*.*")}

    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/own.pdf").touch()
    first, second = run(), run(started="2027-01-02T00:00:00+00:00")
    draw(first, "tables.tex", "figures/a.pdf", "figures/b.pdf", "figures/edited.pdf")
    assert len(draw(first, "figures/a.svg")) == 6
    (tmp_path / "figures/edited.pdf").write_text("by hand")
    assert draw(second, "figures/a.pdf") == {"a.pdf", "own.pdf", "edited.pdf"}
