"""The options of the Excel writer."""

from enum import Enum

from engine.connectors.files.naming import OutputFile
from engine.connectors.files.schema import SCHEMA
from engine.definitions.options import options, tag


class IfExists(Enum):
    REPLACE = "new"
    REUSE = "reuse"


class RowWriting(Enum):
    OVERWRITE = "overwrite"
    PUSH_DOWN = "push"


@options
class WorkbookFile(OutputFile):
    name_in_field: bool = tag("filename_in_field", default=False)
    name_field: str = tag("filename_field", default="")
    create_folder: bool = tag("createParentFolder", "create_parent_folder", default=False)
    wait_for_rows: bool = tag("do_not_open_newfile_init", default=False)
    rows_per_file: int = tag("splitevery", default=0)
    if_file_exists: IfExists = IfExists.REPLACE
    sheet: str = tag("sheetname", default="Sheet1")
    if_sheet_exists: IfExists = IfExists.REPLACE
    streams: bool = tag("stream_data", default=False)
    autosize: bool = tag("autosizecolums", default=False)
    protect_sheet: bool = False
    password: str = ""


@options
class Template:
    use_file: bool = tag("enabled", default=False)
    filename: str = ""
    use_sheet: bool = tag("sheet_enabled", default=False)
    sheet: str = tag("sheetname", default="")
    hide_sheet: bool = tag("hidden", default=False)


@options
class SheetField:
    name: str = ""
    title: str = ""
    format: str = ""
    formula: bool = False
    link_field: str = tag("hyperlinkField", default="")
    comment_field: str = tag("commentField", default="")
    author_field: str = tag("commentAuthorField", default="")
    style_cell: str = tag("styleCell", default="")
    title_style_cell: str = tag("titleStyleCell", default="")


@options
class ExcelWriterOptions:
    file: WorkbookFile = tag(factory=WorkbookFile)
    template: Template = tag(factory=Template)
    fields: list[SheetField] = tag("fields/field", factory=list)
    schema: str = tag("schemaDefinition", default="", refers_to=SCHEMA)
    use_schema: bool = tag("ignore_fields", default=False)
    header: bool = False
    footer: bool = False
    starting_cell: str = tag("startingCell", default="")
    row_writing: RowWriting = tag("rowWritingMethod", default=RowWriting.OVERWRITE)
    keep_styles: bool = tag("leaveExistingStylesUnchanged", default=False)
    recalculate: bool = tag("forceFormulaRecalculation", default=False)
    make_active: bool = tag("makeSheetActive", default=False)
    append: bool = tag("appendLines", default=False)
    append_offset: int = tag("appendOffset", default=0)
    append_empty_rows: int = tag("appendEmpty", default=0)
    append_without_header: bool = tag("appendOmitHeader", default=False)
    add_to_result: bool = tag("add_to_result_filenames", default=False)
