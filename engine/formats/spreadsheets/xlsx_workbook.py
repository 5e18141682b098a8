"""Edits an xlsx file in place. The usual libraries rebuild it, and lose its charts and the results of its formulas."""

import io
import re
from typing import IO

from lxml import etree

from engine.errors import HopError
from engine.formats.spreadsheets.package import Element
from engine.formats.spreadsheets.references import moved_down
from engine.formats.spreadsheets.workbook import Workbook
from engine.formats.spreadsheets.xlsx_package import (
    MAIN,
    RELATION_ID,
    RELATIONS,
    SPREADSHEET_TYPE,
    XlsxPackage,
    add,
    child_in_order,
)
from engine.formats.spreadsheets.xlsx_sheet import XlsxSheet
from engine.formats.spreadsheets.xlsx_styles import PLAIN_STYLES, XlsxStyles

_ORDER = """fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
    functionGroups externalReferences definedNames calcPr""".split()  # noqa: SIM905
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
# What may refer to another sheet, besides a name.
_LEADS_OUT = re.compile(r"[!\[]|INDIRECT")
_WITH_MACROS = {"xlsm": "sheet", "xltm": "template", "xlam": "addin"}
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
        part = self.sheet_parts().get(name)
        if not part:
            raise HopError(f"The sheet '{name}' holds only a chart")
        if part not in self._opened:
            self._opened[part] = XlsxSheet(self, name, part)
        return self._opened[part]

    def create_sheet(self, name: str, template: str | None) -> None:
        package, source = self.package, self.sheet_parts().get(template or "")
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
        for each in {before, name} & self.sheet_parts().keys():
            self._select(self.sheet_parts()[each], selected=each == name)

    def move_references(self, sheet: str, first_row: int, count: int) -> None:
        formulas = [("", each) for each in self._root.iter("{*}definedName")]
        for home, part in self.sheet_parts().items():
            formulas += [(home, each) for each in self.package[part].iter("{*}f", "{*}formula")]
        for home, each in formulas:
            each.text = each.text and moved_down(each.text, home=home, sheet=sheet, first_row=first_row, count=count)

    def set_extension(self, extension: str) -> None:
        if extension in _WITH_MACROS:
            content_type = f"application/vnd.ms-excel.{_WITH_MACROS[extension]}.macroEnabled"
        elif self.package.related(self._part, "vbaProject"):
            raise HopError(f"It has macros, and Excel opens no {extension} file that has. Use the extension xlsm")
        else:
            content_type = f"{SPREADSHEET_TYPE}.{'template' if extension == 'xltx' else 'sheet'}"
        self.package.set_content_type(self._part, f"{content_type}.main+xml")

    def save(self, stream: IO[bytes]) -> None:
        if self._opened:
            self._remove_outdated_results()
        # Excel then computes the formulas as it opens the file, and rebuilds its list of them.
        self._child("calcPr").set("fullCalcOnLoad", "1")
        for identifier in self.package.related(self._part, "calcChain"):
            self.package.unrelate(self._part, identifier)
        self.package.save(stream, {part: sheet.content() for part, sheet in self._opened.items()})

    def save_recalculated(self, stream: IO[bytes]) -> None:
        from engine.formats.spreadsheets.xlsx_results import Saved, store_results

        # New rows become part of the package only as it is saved.
        self.save(saved := io.BytesIO())
        book = XlsxWorkbook(saved.getvalue())
        if any(_FORMULA.search(book.package.content(part)) for part in book.sheet_parts().values()):
            for place, failure in store_results(book, Saved.IGNORED).items():
                raise HopError(
                    f"The formula in {place.sheet}!{place} cannot be recalculated: {failure.cause}. "
                    'Turn off "Force formula recalculation": a spreadsheet program computes it as it opens the file'
                )
        book.save(stream)

    def shared_texts(self) -> list[Element]:
        parts = self.package.related(self._part, "sharedStrings").values()
        return [text for part in parts for text in self.package[part]]

    def defined_names(self) -> list[tuple[str, str]]:
        """Each in lower case, with what it stands for. Several sheets may define the same one."""
        return [(each.get("name", "").lower(), each.text or "") for each in self._root.iter("{*}definedName")]

    def _remove_outdated_results(self) -> None:
        names = {name for name, _ in self.defined_names()}

        def leads_out(formula: str) -> bool:
            return bool(_LEADS_OUT.search(formula)) or not names.isdisjoint(re.findall(r"[\w.\\]+", formula.lower()))

        for part in self.sheet_parts().values():
            if not _FORMULA.search(self.package.content(part)):
                continue
            formulas = self.package[part].findall("{*}sheetData/{*}row/{*}c/{*}f")
            if part in self._opened or any(leads_out(each.text or "") for each in formulas):
                for cell in (next(each.iterancestors()) for each in formulas):
                    etree.strip_elements(cell, "{*}v", "{*}is")
                    cell.attrib.pop("t", "")

    def _child(self, tag: str) -> Element:
        return child_in_order(self._root, tag, _ORDER)

    def _entry(self, name: str) -> Element:
        return self._child("sheets")[self.names.index(name)]

    def sheet_parts(self) -> dict[str, str]:
        parts = self.package.related(self._part, "worksheet")
        identifiers = {entry.get("name", ""): entry.get(RELATION_ID, "") for entry in self._child("sheets")}
        return {name: parts[identifier] for name, identifier in identifiers.items() if identifier in parts}

    def _select(self, part: str, *, selected: bool) -> None:
        for view in self.package[part].iterfind("{*}sheetViews/{*}sheetView"):
            view.set("tabSelected", str(int(selected)))
