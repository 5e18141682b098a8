"""The cell styles of an xlsx workbook, which cells refer to by position."""

from copy import deepcopy

from lxml import etree

from engine.formats.spreadsheets.package import Element
from engine.formats.spreadsheets.xlsx_package import MAIN, add, child_in_order

PLAIN_STYLES = (
    f'<styleSheet xmlns="{MAIN}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/>'
    '</fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_ORDER = ["numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs"]
_FONT_ORDER = ["b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz", "color"]
_FIRST_OWN_FORMAT = 164


class XlsxStyles:
    def __init__(self, root: Element) -> None:
        self._root = root

    def with_format(self, style: int, number_format: str) -> int:
        formats = self._list("numFmts")
        known = {each.get("formatCode"): int(each.get("numFmtId", 0)) for each in formats}
        if number_format not in known:
            known[number_format] = max([_FIRST_OWN_FORMAT - 1, *known.values()]) + 1
            add(formats, "numFmt", numFmtId=known[number_format], formatCode=number_format)
            formats.set("count", str(len(formats)))
        return self._varied(style, numFmtId=str(known[number_format]), applyNumberFormat="1")

    def as_link(self, style: int) -> int:
        font = deepcopy(self._list("fonts")[int(self._list("cellXfs")[style].get("fontId", 0))])
        child_in_order(font, "u", _FONT_ORDER)
        colour = child_in_order(font, "color", _FONT_ORDER)
        colour.clear()
        colour.set("rgb", "FF0000FF")
        return self._varied(style, fontId=str(self._position("fonts", font)), applyFont="1")

    def _varied(self, style: int, **changes: str) -> int:
        varied = deepcopy(self._list("cellXfs")[style])
        varied.attrib.update(list(changes.items()))
        return self._position("cellXfs", varied)

    def _position(self, name: str, wanted: Element) -> int:
        """It is added only if it is new, since a file that is appended to daily would run out of styles."""
        items = self._list(name)
        items.append(wanted)
        texts = [etree.tostring(each, with_tail=False) for each in items]
        if (position := texts.index(texts[-1])) < len(texts) - 1:
            items.remove(wanted)
        items.set("count", str(len(items)))
        return position

    def _list(self, name: str) -> Element:
        return child_in_order(self._root, name, _ORDER)
