"""The outcomes of tests as JUnit XML, which CI systems show."""

from dataclasses import dataclass

from lxml import etree

from hopcontrol.terminal import visible


@dataclass
class Outcome:
    name: str
    seconds: float = 0
    # How it went wrong as it ran.
    failure: str = ""
    # Why it could not run.
    error: str = ""
    log: str = ""


def junit_xml(suite_name: str, outcomes: list[Outcome]) -> bytes:
    figures = {
        "tests": str(len(outcomes)),
        "failures": str(sum(bool(each.failure) for each in outcomes)),
        "errors": str(sum(bool(each.error) for each in outcomes)),
        "time": f"{sum(each.seconds for each in outcomes):.3f}",
    }
    root = etree.Element("testsuites", figures)
    suite = etree.SubElement(root, "testsuite", figures, name=visible(suite_name), skipped="0")
    for each in outcomes:
        case = etree.SubElement(
            suite, "testcase", name=visible(each.name), classname=visible(suite_name), time=f"{each.seconds:.3f}"
        )
        if text := _allowed(each.error or each.failure):
            etree.SubElement(case, "error" if each.error else "failure", message=text.partition("\n")[0]).text = text
        etree.SubElement(case, "system-out").text = _allowed(each.log)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _allowed(text: str) -> str:
    """XML cannot hold control characters."""
    return "\n".join(map(visible, text.split("\n")))
