"""The options of the Excel writer."""

from enum import Enum

from engine.connectors.files.naming import OutputFile
from engine.connectors.files.schema import SCHEMA, schema_fields
from engine.definitions.options import FIELD, options, tag
from engine.runtime.description import Surroundings
from engine.values.field import Layout


class IfExists(Enum):
    REPLACE = "new"
    REUSE = "reuse"


class RowWriting(Enum):
    OVERWRITE = "overwrite"
    PUSH_DOWN = "push"


@options
class WorkbookFile(OutputFile):
    name_in_field: bool = tag("filename_in_field", default=False, label="Accept filename from field")
    name_field: str = tag("filename_field", default="", label="Filename field", offers=FIELD, when="name_in_field")
    create_folder: bool = tag("createParentFolder", "create_parent_folder", default=False, label="Create parent folder")
    wait_for_rows: bool = tag(
        "do_not_open_newfile_init", default=False, label="Wait for first row before creating file"
    )
    rows_per_file: int = tag("splitevery", default=0, label="Split every ... data rows")
    if_file_exists: IfExists = tag(default=IfExists.REPLACE, label="If output file exists")
    sheet: str = tag("sheetname", default="Sheet1", label="Sheet name")
    if_sheet_exists: IfExists = tag(default=IfExists.REPLACE, label="If sheet exists in output file")
    streams: bool = tag("stream_data", default=False, label="Stream XLSX data")
    autosize: bool = tag("autosizecolums", default=False, label="Auto size columns")
    protect_sheet: bool = False
    password: str = tag(default="", secret=True)


@options
class Template:
    use_file: bool = tag("enabled", default=False, label="Use template when creating new files")
    filename: str = tag(default="", label="Template file")
    use_sheet: bool = tag("sheet_enabled", default=False, label="Use template when creating new sheets")
    sheet: str = tag("sheetname", default="", label="Template sheet")
    hide_sheet: bool = tag("hidden", default=False, label="Hide template sheet")


@options
class SheetField:
    name: str = tag(default="", offers=FIELD)
    title: str = tag(default="", label="Field title")
    format: str = ""
    formula: bool = tag(default=False, label="Field contains formula")
    link_field: str = tag("hyperlinkField", default="", label="Hyperlink", offers=FIELD)
    comment_field: str = tag("commentField", default="", label="Cell comment", offers=FIELD)
    author_field: str = tag("commentAuthorField", default="", label="Cell comment author", offers=FIELD)
    style_cell: str = tag("styleCell", default="", label="Style from cell")
    title_style_cell: str = tag("titleStyleCell", default="", label="Header/footer style from cell")

    shown_first = ("name", "title", "format")


@options
class ExcelWriterOptions:
    file: WorkbookFile = tag(factory=WorkbookFile, new=WorkbookFile(extension="xlsx", sheet="Sheet1"))
    template: Template = tag(factory=Template)
    fields: list[SheetField] = tag("fields/field", factory=list)
    schema: str = tag("schemaDefinition", default="", refers_to=SCHEMA, label="Schema definition")
    use_schema: bool = tag("ignore_fields", default=False, label="Ignore manual fields")
    header: bool = tag(default=False, label="Write header", new=True)
    footer: bool = tag(default=False, label="Write footer")
    starting_cell: str = tag("startingCell", default="", label="Start writing at cell")
    row_writing: RowWriting = tag("rowWritingMethod", default=RowWriting.OVERWRITE, label="When writing rows")
    keep_styles: bool = tag(
        "leaveExistingStylesUnchanged", default=False, label="Leave styles of existing cells unchanged"
    )
    recalculate: bool = tag("forceFormulaRecalculation", default=False, label="Force formula recalculation")
    make_active: bool = tag("makeSheetActive", default=False, label="Make this the active sheet")
    append: bool = tag("appendLines", default=False, label="Start writing at end of sheet")
    append_offset: int = tag("appendOffset", default=0, label="Offset by ... rows")
    append_empty_rows: int = tag("appendEmpty", default=0, label="Begin by writing ... empty lines")
    append_without_header: bool = tag("appendOmitHeader", default=False, label="Omit header")
    add_to_result: bool = tag("add_to_result_filenames", default=False, label="Add filenames to result")

    shown_first = (
        "file.name",
        "file.extension",
        "file.sheet",
        "file.if_file_exists",
        "file.if_sheet_exists",
        "header",
        "fields",
    )

    def written_fields(self, around: Surroundings, layout: Layout) -> list[SheetField]:
        listed = self.fields
        if self.use_schema:
            listed = [SheetField(name=each.name, format=each.format) for each in schema_fields(around, self.schema)]
        return listed or [SheetField(name=name) for name in layout.names]
