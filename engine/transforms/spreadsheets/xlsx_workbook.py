"""Edits an xlsx file in place. The usual libraries rebuild it, and lose its charts and the results of its formulas."""

import io
import re
from collections import Counter
from typing import IO

from lxml import etree

from engine.errors import HopError
from engine.transforms.spreadsheets.package import Element
from engine.transforms.spreadsheets.references import moved_down
from engine.transforms.spreadsheets.workbook import Workbook
from engine.transforms.spreadsheets.xlsx_package import (
    MAIN,
    RELATION_ID,
    RELATIONS,
    SPREADSHEET_TYPE,
    XlsxPackage,
    add,
    child_in_order,
)
from engine.transforms.spreadsheets.xlsx_sheet import XlsxSheet
from engine.transforms.spreadsheets.xlsx_styles import PLAIN_STYLES, XlsxStyles

_ORDER = """fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
    functionGroups externalReferences definedNames calcPr""".split()  # noqa: SIM905
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_NAMESPACES = f'xmlns="{MAIN}" xmlns:r="{RELATIONS}"'
_EMPTY_SHEET = f'<worksheet {_NAMESPACES}><sheetViews><sheetView workbookViewId="0"/></sheetViews></worksheet>'


class XlsxWorkbook(Workbook):
    def __init__(self, content: bytes | None) -> None:
        package = self.package = XlsxPackage(content)
        if not content:
            empty = f"<workbook {_NAMESPACES}><bookViews><workbookView/></bookViews></workbook>"
            package.create("", "officeDocument", "xl/workbook.xml", f"{SPREADSHEET_TYPE}.sheet.main+xml", empty)
        self._part = next(iter(package.related("", "officeDocument").values()), "xl/workbook.xml")
        self._root = package[self._part]
        if not package.related(self._part, "styles"):
            package.create(self._part, "styles", "xl/styles.xml", f"{SPREADSHEET_TYPE}.styles+xml", PLAIN_STYLES)
        (styles,) = package.related(self._part, "styles").values()
        self.styles = XlsxStyles(package[styles])
        self.counts_from_1904 = self._child("workbookPr").get("date1904") in ("1", "true")
        self._opened: dict[str, XlsxSheet] = {}

    @property
    def names(self) -> list[str]:
        return [entry.get("name", "") for entry in self._child("sheets")]

    def sheet(self, name: str) -> XlsxSheet:
        part = self._sheet_parts().get(name)
        if not part:
            raise HopError(f"The sheet '{name}' holds only a chart")
        if part not in self._opened:
            self._opened[part] = XlsxSheet(self, name, part)
        return self._opened[part]

    def create_sheet(self, name: str, template: str | None) -> None:
        package, source = self.package, self._sheet_parts().get(template or "")
        content = package.content(source) if source else _EMPTY_SHEET
        content_type = f"{SPREADSHEET_TYPE}.worksheet+xml"
        identifier = package.create(self._part, "worksheet", "xl/worksheets/sheet1.xml", content_type, content)
        if source:
            part = package.related(self._part, "worksheet")[identifier]
            package.copy_relationships(source, part)
            # The name of a table has to be unique in the workbook.
            etree.strip_elements(package[part], "{*}tableParts")
            self._select(part, selected=False)
        if name in self.names:
            entry = self._entry(name)
            package.unrelate(self._part, entry.get(RELATION_ID, ""))
            entry.attrib.pop("state", "")
        else:
            sheets = self._child("sheets")
            number = max((int(each.get("sheetId", 0)) for each in sheets), default=0) + 1
            entry = add(sheets, "sheet", name=name, sheetId=number)
        entry.set(RELATION_ID, identifier)

    def hide(self, name: str) -> None:
        self._entry(name).set("state", "hidden")

    def activate(self, name: str) -> None:
        view = child_in_order(self._child("bookViews"), "workbookView", ["workbookView"])
        before = self.names[min(int(view.get("activeTab", 0)), len(self.names) - 1)]
        view.set("activeTab", str(self.names.index(name)))
        for each in {before, name} & self._sheet_parts().keys():
            self._select(self._sheet_parts()[each], selected=each == name)

    def move_references(self, sheet: str, first_row: int, count: int) -> None:
        formulas = [("", each) for each in self._root.iter("{*}definedName")]
        for home, part in self._sheet_parts().items():
            formulas += [(home, each) for each in self.package[part].iter("{*}f", "{*}formula")]
        for home, each in formulas:
            each.text = each.text and moved_down(each.text, home=home, sheet=sheet, first_row=first_row, count=count)

    def save(self, stream: IO[bytes]) -> None:
        # Excel then computes the formulas as it opens the file, and rebuilds its list of them.
        self._child("calcPr").set("fullCalcOnLoad", "1")
        for identifier in self.package.related(self._part, "calcChain"):
            self.package.unrelate(self._part, identifier)
        self.package.save(stream, {part: sheet.content() for part, sheet in self._opened.items()})

    def save_recalculated(self, stream: IO[bytes]) -> None:
        # New rows become part of the package only as it is saved.
        self.save(saved := io.BytesIO())
        book = XlsxWorkbook(saved.getvalue())
        try:
            book._store_results()
        except HopError as error:
            advice = 'Turn off "Force formula recalculation": a spreadsheet program computes them as it opens the file'
            raise HopError(f"The formulas cannot be recalculated. {error}. {advice}") from None
        book.save(stream)

    def _store_results(self) -> None:
        from engine.transforms.spreadsheets.xlsx_results import store_results

        package, parts = self.package, self._sheet_parts()
        if not any(_FORMULA.search(package.content(part)) for part in parts.values()):
            return
        if self.counts_from_1904:
            raise HopError("The workbook counts its dates from 1904, which is not supported")
        texts = [text for part in package.related(self._part, "sharedStrings").values() for text in package[part]]
        defined = list(self._root.iter("{*}definedName"))
        uses = Counter(each.get("name", "").lower() for each in defined)
        # A name that several sheets define for themselves is left out, and so refused.
        names = {name: each.text or "" for each in defined if uses[name := each.get("name", "").lower()] == 1}
        store_results({name: package[part] for name, part in parts.items()}, texts, names)

    def _child(self, tag: str) -> Element:
        return child_in_order(self._root, tag, _ORDER)

    def _entry(self, name: str) -> Element:
        return self._child("sheets")[self.names.index(name)]

    def _sheet_parts(self) -> dict[str, str]:
        parts = self.package.related(self._part, "worksheet")
        identifiers = {entry.get("name", ""): entry.get(RELATION_ID, "") for entry in self._child("sheets")}
        return {name: parts[identifier] for name, identifier in identifiers.items() if identifier in parts}

    def _select(self, part: str, *, selected: bool) -> None:
        for view in self.package[part].iterfind("{*}sheetViews/{*}sheetView"):
            view.set("tabSelected", str(int(selected)))
