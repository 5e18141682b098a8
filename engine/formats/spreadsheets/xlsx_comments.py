"""Comments on the cells of an xlsx sheet. Excel shows one only if a drawing in its old VML format has a box for it."""

from collections.abc import Mapping

from engine.formats.spreadsheets.package import Element, parse_part
from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.xlsx_package import MAIN, SPREADSHEET_TYPE, XlsxPackage, add
from engine.formats.spreadsheets.xlsx_rows import escaped

_VML_TYPE = "application/vnd.openxmlformats-officedocument.vmlDrawing"
_NAMESPACES = 'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel"'
_NO_COMMENTS = f'<comments xmlns="{MAIN}"><authors/><commentList/></comments>'
_NO_BOXES = (
    f'<xml {_NAMESPACES}><v:shapetype id="_x0000_t202" coordsize="21600,21600" path="m,l,21600r21600,l21600,xe"/></xml>'
)
_BOX = (
    f'<v:shape {_NAMESPACES} type="#_x0000_t202" fillcolor="#ffffe1" '
    'style="position:absolute;width:144pt;height:72pt;visibility:hidden"><v:textbox/>'
    '<x:ClientData ObjectType="Note"><x:Row>{}</x:Row><x:Column>{}</x:Column></x:ClientData></v:shape>'
)


def add_comments(package: XlsxPackage, sheet: str, comments: Mapping[Reference, tuple[str, str]]) -> str:
    """Takes the author and text for each cell. Returns the id of the drawing, which the sheet has to name."""
    if not package.related(sheet, "comments"):
        package.create(sheet, "comments", "xl/comments1.xml", f"{SPREADSHEET_TYPE}.comments+xml", _NO_COMMENTS)
        package.create(sheet, "vmlDrawing", "xl/drawings/vmlDrawing1.vml", _VML_TYPE, _NO_BOXES)
    (part,) = package.related(sheet, "comments").values()
    identifier, drawing = list(package.related(sheet, "vmlDrawing").items())[-1]
    authors, listed = list(package[part])[:2]
    positions = {each.text or "": position for position, each in enumerate(authors)}
    earlier: dict[str | None, Element] = {each.get("ref"): each for each in listed}
    for cell, (author, text) in comments.items():
        if author not in positions:
            positions[author] = len(authors)
            add(authors, "author").text = escaped(author)
        if str(cell) in earlier:
            listed.remove(earlier[str(cell)])
        else:
            package[drawing].append(parse_part(_BOX.format(cell.row, cell.column)))
        add(add(add(listed, "comment", ref=cell, authorId=positions[author]), "text"), "t").text = escaped(text)
    return identifier


def move_comments(package: XlsxPackage, sheet: str, first_row: int, count: int) -> None:
    for part in package.related(sheet, "comments").values():
        for comment in package[part].iter("{*}comment"):
            cell = Reference.parse(comment.get("ref", ""))
            comment.set("ref", str(cell._replace(row=cell.row + count * (cell.row >= first_row))))
        for drawing in package.related(sheet, "vmlDrawing").values():
            for row in package[drawing].iter("{*}Row"):
                row.text = str((number := int(row.text or 0)) + count * (number >= first_row))
