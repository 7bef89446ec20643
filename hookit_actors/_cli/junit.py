"""The results of `hookit test` as JUnit XML."""

import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from hookit_actors._cli.case_runner import CaseResult
from hookit_actors._model.text import printable

_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # `printable` has dealt with the rest


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})


def junit_xml(results_by_file: Mapping[str, Sequence[CaseResult]]) -> str:
    root = ElementTree.Element("testsuites")
    for file, results in results_by_file.items():
        failures = sum(bool(result.differences) for result in results)
        suite = _add(root, "testsuite", name=file, tests=len(results), failures=failures, errors=0)
        for result in results:
            case = result.case
            seconds = f"{result.seconds:.3f}"
            element = _add(suite, "testcase", classname=file, name=case.name, line=case.line.number, time=seconds)
            if result.differences:
                failure = _add(element, "failure", message=result.differences[0])
                failure.text = "\n".join(map(printable, result.differences))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
