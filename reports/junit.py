"""Verdicts as JUnit XML, which CI services show test by test."""

import platform
from collections.abc import Sequence
from datetime import datetime
from xml.etree import ElementTree

from twinbench.core.writing import NOT_XML
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Verdict

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(verdicts: Sequence[Verdict]) -> str:
    """A suite for each verdict and a case for each property. A peer's failure fails no run: it is a skip.

    Ant's schema, the strictest, wants a time for each case. Only suites are timed, so that time is 0.
    """
    root = ElementTree.Element("testsuites")
    run = {
        "timestamp": datetime.now().isoformat(timespec="seconds"),
        "hostname": platform.node() or "localhost",
    }
    for place, verdict in enumerate(verdicts):
        name = f"{verdict.problem}: {verdict.contender} ({verdict.mode})"
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            run,
            name=name,
            package=verdict.family,
            id=str(place),
            time=f"{verdict.seconds:.3f}",
        )
        ElementTree.SubElement(suite, "properties")
        said = []
        for check in verdict.checks:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=check.name, time="0")
            remarks = "; ".join(check.remarks)
            if check.failure and check.status == "failed":
                kind = "skipped" if verdict.role is Role.PEER else "failure"
                ElementTree.SubElement(case, kind, message=check.failure.message).text = check.explanation
            elif check.status != "passed":
                ElementTree.SubElement(case, "skipped", message=remarks)
            elif remarks:
                said.append(f"{check.name}: {remarks}")
        if not verdict.passed and not verdict.failed:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name="something_was_checked", time="0"
            )
            ElementTree.SubElement(case, "failure" if verdict.blocks else "skipped", message=verdict.summary)
        for failure in suite.iter("failure"):
            failure.set("type", "AssertionError")
        ElementTree.SubElement(suite, "system-out").text = "\n".join(said)
        ElementTree.SubElement(suite, "system-err")
        for total, tag in _TOTALS.items():
            suite.set(total, str(len(list(suite.iter(tag)))))
    ElementTree.indent(root)
    return NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode", xml_declaration=True))
