"""Edits an OpenDocument spreadsheet in place."""

import re
from copy import deepcopy
from datetime import datetime
from typing import IO

from engine.errors import HopError
from engine.formats.spreadsheets.ods_sheet import OdsSheet
from engine.formats.spreadsheets.ods_styles import NAMESPACES, add, named
from engine.formats.spreadsheets.package import Element, Package
from engine.formats.spreadsheets.workbook import Workbook

_MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_ROOT = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items()) + ' office:version="1.2"'
_EMPTY = {
    "mimetype": _MEDIA_TYPE,
    "META-INF/manifest.xml": '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0" '
    f'manifest:version="1.2"><manifest:file-entry manifest:full-path="/" manifest:media-type="{_MEDIA_TYPE}"/>'
    + "".join(
        f'<manifest:file-entry manifest:full-path="{part}.xml" manifest:media-type="text/xml"/>'
        for part in ("content", "styles", "settings")
    )
    + "</manifest:manifest>",
    "content.xml": f"<office:document-content {_ROOT}><office:body><office:spreadsheet/></office:body>"
    "</office:document-content>",
    "styles.xml": f"<office:document-styles {_ROOT}><office:styles>"
    '<style:style style:name="Default" style:family="table-cell"/></office:styles></office:document-styles>',
    "settings.xml": f"<office:document-settings {_ROOT}><office:settings>"
    '<config:config-item-set config:name="ooo:view-settings"><config:config-item-map-indexed config:name="Views">'
    '<config:config-item-map-entry><config:config-item config:name="ActiveTable" config:type="string"/>'
    "</config:config-item-map-entry></config:config-item-map-indexed></config:config-item-set>"
    "</office:settings></office:document-settings>",
}
_NAME, _STYLE, _HIDDEN = named("table:name"), named("table:style-name"), "hophidden"
_MANIFEST, _FORMULA = "{urn:oasis:names:tc:opendocument:xmlns:manifest:1.0}", named("table:formula")
# What may refer to another sheet.
_LEADS_OUT = re.compile(r"\[[^.]|INDIRECT")


class OdsWorkbook(Workbook):
    first_day = datetime.min
    lacks = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"

    def __init__(self, content: bytes | None) -> None:
        self._package = Package(content or _EMPTY)
        root = self._package["content.xml"]
        spreadsheet, styles = root.find("{*}body/{*}spreadsheet"), root.find("{*}automatic-styles")
        if spreadsheet is None:
            raise HopError("It is an OpenDocument file, but not a spreadsheet")
        if styles is None:
            next(spreadsheet.iterancestors()).addprevious(styles := add(root, "office:automatic-styles"))
        self._spreadsheet, self.styles = spreadsheet, styles
        self._opened: dict[str, OdsSheet] = {}

    def tables(self) -> dict[str, Element]:
        return {table.get(_NAME, ""): table for table in self._spreadsheet.iterchildren(named("table:table"))}

    @property
    def names(self) -> list[str]:
        return list(self.tables())

    def sheet(self, name: str) -> OdsSheet:
        if name not in self._opened:
            self._opened[name] = OdsSheet(self, self.tables()[name])
        return self._opened[name]

    def create_sheet(self, name: str, template: str | None) -> None:
        tables = self.tables()
        if template:
            table = deepcopy(tables[template])
            table.attrib.pop(_STYLE, "")
        else:
            table = add(self._spreadsheet, "table:table")
            add(table, "table:table-column")
            add(add(table, "table:table-row"), "table:table-cell")
        table.set(_NAME, name)
        if name in tables:
            self._spreadsheet.replace(tables[name], table)
        elif tables:
            list(tables.values())[-1].addnext(table)

    def hide(self, name: str) -> None:
        if all(each.get(named("style:name")) != _HIDDEN for each in self.styles):
            style = add(self.styles, "style:style", {"style:name": _HIDDEN, "style:family": "table"})
            add(style, "style:table-properties", {"table:display": "false"})
        self.tables()[name].set(_STYLE, _HIDDEN)

    def activate(self, name: str) -> None:
        if "settings.xml" in self._package:
            for item in self._package["settings.xml"].iterfind(f".//*[@{named('config:name')}='ActiveTable']"):
                item.text = name

    def set_extension(self, extension: str) -> None:
        media_type = _MEDIA_TYPE + "-template" * (extension == "ots")
        self._package["mimetype"] = media_type.encode()
        for entry in self._package["META-INF/manifest.xml"]:
            if entry.get(f"{_MANIFEST}full-path") == "/":
                entry.set(f"{_MANIFEST}media-type", media_type)

    def save(self, stream: IO[bytes]) -> None:
        has_names = self._spreadsheet.find(".//{*}named-expressions/*") is not None
        for name, table in self.tables().items():
            cells = table.findall(f".//*[@{_FORMULA}]")
            if name in self._opened or has_names or any(_LEADS_OUT.search(cell.get(_FORMULA, "")) for cell in cells):
                for cell in cells:
                    _remove_result(cell)
        self._package.save(stream, {})

    def save_recalculated(self, stream: IO[bytes]) -> None:
        """As in Hop, the old results are only removed, so that whoever opens the file has to compute them."""
        for cell in self._spreadsheet.findall(f".//*[@{_FORMULA}]"):
            _remove_result(cell)
        self.save(stream)


def _remove_result(cell: Element) -> None:
    cell[:] = [each for each in cell if each.tag != named("text:p")]
    for name in [name for name in map(str, cell.keys()) if name.endswith(("value", "value-type"))]:
        del cell.attrib[name]
