"""Verdicts as JUnit XML, which CI services show test by test."""

from collections.abc import Sequence
from xml.etree import ElementTree

from twinbench.core.writing import NOT_XML
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Verdict

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(verdicts: Sequence[Verdict]) -> str:
    """A suite for each verdict and a case for each property. A peer's failure fails no run: it is a skip."""
    root = ElementTree.Element("testsuites", name="twinbench")
    for verdict in verdicts:
        name = f"{verdict.problem}: {verdict.contender} ({verdict.mode})"
        suite = ElementTree.SubElement(root, "testsuite", name=name, time=f"{verdict.seconds:.3f}")
        for check in verdict.checks:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=check.name)
            remarks = "; ".join(check.remarks)
            if check.failure and check.status == "failed":
                kind = "skipped" if verdict.role is Role.PEER else "failure"
                ElementTree.SubElement(case, kind, message=check.failure.message).text = check.explanation
            elif check.status != "passed":
                ElementTree.SubElement(case, "skipped", message=remarks)
            elif remarks:
                ElementTree.SubElement(case, "system-out").text = remarks
        if not verdict.passed and not verdict.failed:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name="something_was_checked")
            ElementTree.SubElement(case, "failure" if verdict.blocks else "skipped", message=verdict.summary)
        for total, tag in _TOTALS.items():
            suite.set(total, str(len(list(suite.iter(tag)))))
    ElementTree.indent(root)
    return NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode", xml_declaration=True))
