"""Applies XSLT stylesheets: with libxslt where XSLT 1.0 is enough, and else with Saxon."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from engine.definitions.options import options
from engine.errors import HopError
from engine.formats.xml.parsing import Element, parse_text, parse_with_parts
from engine.formats.xml.saxon import Parameters, SaxonStylesheet
from engine.formats.xml.xslt_version import XSL, needs_later_xslt
from engine.locations import Location
from engine.runtime.participant import Participant
from engine.runtime.programs import keep_files_on_disk
from engine.values.encodings import codec

_INDENT = "   "
_SAXON_REFERENCES = {"&quot;": "&#34;", "&#9;": "&#x9;", "&#10;": "&#xA;", "&#13;": "&#xD;"}
_REFERENCE = re.compile(r"<!\[CDATA\[.*?]]>|<!--.*?-->|&quot;|&#\d+;", re.DOTALL)


@options
class Parameter:
    name: str = ""
    field: str = ""


@options
class OutputProperty:
    name: str = ""
    value: str = ""


class Stylesheet:
    """One that is a file may read other local files. One from a field is data, and may read none."""

    def __init__(self, owner: Participant[Any], source: Location | str, properties: Mapping[str, str]) -> None:
        self._is_file = isinstance(source, Location)
        root = parse_with_parts(source) if isinstance(source, Location) else parse_text(source)
        if not self._is_file and next(root.iterchildren(f"{XSL}include", f"{XSL}import"), None) is not None:
            raise HopError("A stylesheet in a field cannot include other files")
        declared = {str(name): str(value) for each in root.iterchildren(f"{XSL}output") for name, value in each.items()}
        self._output = declared | {name: value for name, value in properties.items() if "{" not in name}
        self.encoding = self._output.get("encoding", "UTF-8")
        if self._output.get("method") == "text":
            # Text has no character references. Whoever writes it finds out what its encoding lacks.
            self._output["encoding"] = "UTF-8"
        self._compiled = self._with_saxon(owner, root) if needs_later_xslt(root) else self._with_libxslt(root)

    def apply(self, document: Element, parameters: Parameters) -> str:
        if isinstance(self._compiled, SaxonStylesheet):
            return self._compiled.apply(etree.tostring(document).decode(), parameters)
        literals = {name: _literal(value) for name, value in parameters.items()}
        try:
            result = self._compiled(document.getroottree(), **literals)
        except etree.XSLTApplyError as error:
            raise HopError(f"The stylesheet failed: {error}") from None
        root = result.getroot()
        default_method = "html" if root is not None and root.tag.lower() == "html" else "xml"
        is_xml = self._output.get("method", default_method) == "xml"
        indents = is_xml and root is not None and self._output.get("indent") == "yes"
        if indents:
            etree.indent(root, _INDENT)
        text = bytes(result).decode(codec(self._output.get("encoding", "")))
        if not is_xml:
            return text
        text = _REFERENCE.sub(lambda found: _SAXON_REFERENCES.get(found[0], found[0]), text)
        declaration = self._declaration()
        return f"{declaration}\n{text}" if indents and declaration else declaration + text

    def _declaration(self) -> str:
        if self._output.get("omit-xml-declaration") == "yes":
            return ""
        standalone = f' standalone="{self._output["standalone"]}"' if "standalone" in self._output else ""
        return f'<?xml version="{self._output.get("version", "1.0")}" encoding="{self.encoding}"{standalone}?>'

    def _set_output(self, root: Element, output: Mapping[str, str]) -> None:
        if root.tag in (f"{XSL}stylesheet", f"{XSL}transform"):
            for each in root.iterchildren(f"{XSL}output"):
                if "name" not in each.attrib:
                    each.attrib.clear()
            etree.SubElement(root, f"{XSL}output", {name: value for name, value in output.items() if name != "name"})

    def _with_libxslt(self, root: Element) -> Any:
        # The declaration and the indenting are done here, the way Hop's Saxon does them.
        plain = {"omit-xml-declaration": "yes", "encoding": self._output.get("encoding", "UTF-8")}
        if self._output.get("method") != "html":
            plain["indent"] = "no"
        self._set_output(root, self._output | plain)
        access = etree.XSLTAccessControl(  # type: ignore[call-arg]
            read_file=self._is_file, write_file=False, create_dir=False, read_network=False, write_network=False
        )
        try:
            return etree.XSLT(root, access_control=access)
        except etree.XSLTParseError as error:
            raise HopError(f"The stylesheet cannot be compiled as XSLT 1.0: {error}") from None

    def _with_saxon(self, owner: Participant[Any], root: Element) -> SaxonStylesheet:
        if next(root.iter(f"{XSL}result-document", f"{XSL}include", f"{XSL}import"), None) is not None:
            owner.refuse_in_preview("has a stylesheet that may write to a file")
        if self._is_file:
            keep_files_on_disk(owner)
        self._set_output(root, self._output)
        if address := root.base:
            # As an attribute, so that Saxon finds what the stylesheet includes.
            root.set("{http://www.w3.org/XML/1998/namespace}base", address)
        return SaxonStylesheet(etree.tostring(root).decode(), reads_files=self._is_file)


def _literal(value: str | int | float | bool) -> Any:
    if isinstance(value, bool):
        return "true()" if value else "false()"
    return etree.XSLT.strparam(str(value))
