"""The options of Text file input."""

import base64

from engine.connectors.files.compression import Compression
from engine.connectors.files.details import Detail, FileDetails
from engine.connectors.files.listing import FileList, file_list
from engine.connectors.files.schema import SCHEMA
from engine.definitions.field_options import FieldOptions
from engine.definitions.node import Node
from engine.definitions.options import PATH, options, tag
from engine.errors import DefinitionError
from engine.values.field import Field

_BASE64 = "Base64: "


def _filter_text(node: Node) -> str:
    if not node.text.startswith(_BASE64):
        return node.text
    try:
        return base64.b64decode(node.text.removeprefix(_BASE64)).decode()
    except ValueError:
        raise DefinitionError(f"the filter '{node.text}' is not valid Base64") from None


@options
class InputField(FieldOptions):
    position: int = -1
    repeat: bool = False
    null_if: str = tag("null_string", "nullif", default="")
    if_null: str = tag("if_null_value", "ifnull", default="")


@options
class LineFilter:
    text: str = tag("filter_string", default="", parse=_filter_text)
    # Negative for anywhere in the line.
    position: int = tag("filter_position", default=-1)
    stops: bool = tag("filter_is_last_line", default=False)
    keeps: bool = tag("filter_is_positive", default=False)


@options
class ErrorOptions:
    ignored: bool = tag("error_ignored", default=False)
    skip_lines: bool = tag("error_line_skipped", default=False)
    count_field: str = tag("error_count_field", default="")
    fields_field: str = tag("error_fields_field", default="")
    text_field: str = tag("error_text_field", default="")
    skip_bad_files: bool = False
    file_field: str = tag("file_error_field", default="")
    file_message_field: str = tag("file_error_message_field", default="")
    missing_files_folder: str = tag("error_line_files_destination_directory", default="", refers_to=PATH)
    missing_files_extension: str = tag("error_line_files_extension", default="error")
    line_numbers_folder: str = tag("line_number_files_destination_directory", default="", refers_to=PATH)
    line_numbers_extension: str = tag("line_number_files_extension", default="line")


@options
class TextFileDetails(FileDetails):
    def size_detail(self) -> Detail:
        """Alone among Hop's readers, this one gives the size as text."""
        return Field(self.size, length=9), lambda file: str(file.size())


@options
class TextFileInputOptions:
    files: FileList = file_list()
    accept_filenames: bool = False
    accept_field: str = ""
    accept_transform_name: str = ""
    passing_through_fields: bool = False
    add_to_result_filenames: bool = False

    file_type: str = tag("file/type", "file_type", default="CSV")
    compression: Compression = tag("file/compression", "compression", default=Compression.NONE)
    encoding: str = ""
    line_format: str = tag("format", default="mixed")
    separator: str = ";"
    enclosure: str = '"'
    enclosure_breaks: bool = False
    escape: str = tag("escapechar", default="\\")
    null_if_not_enclosed: bool = False
    length_unit: str = tag("length", default="Characters")

    header: bool = False
    nr_headerlines: int = 1
    footer: bool = False
    nr_footerlines: int = 1
    line_wrapped: bool = False
    nr_wraps: int = 1
    layout_paged: bool = False
    nr_lines_per_page: int = 80
    nr_lines_doc_header: int = 0
    no_empty_lines: bool = tag("noempty", default=False)
    filters: list[LineFilter] = tag("filters/filter", factory=list)
    limit: int = 0

    fields: list[InputField] = tag("fields/field", factory=list)
    schema: str = tag("schema_definition", "schemaDefinition", default="", refers_to=SCHEMA)
    use_schema: bool = tag("ignore_fields", "ignoreFields", default=False)
    prepend_file_name: bool = tag("prependFileName", default=False)
    date_format_lenient: bool = False
    date_format_locale: str = ""

    include_filename: bool = tag("include", default=False)
    filename_field: str = tag("include_field", default="")
    rownum: bool = False
    rownum_field: str = ""
    rownum_by_file: bool = tag("rownumByFile", default=False)
    details: TextFileDetails = tag(".", factory=TextFileDetails)
    errors: ErrorOptions = tag(".", factory=ErrorOptions)

    @property
    def is_delimited(self) -> bool:
        return self.file_type.lower() == "csv"

    @property
    def header_lines(self) -> int:
        return max(self.nr_headerlines, 1) if self.header else 0

    @property
    def footer_lines(self) -> int:
        return max(self.nr_footerlines, 0) if self.footer else 0

    @property
    def lines_per_row(self) -> int:
        return 1 + max(self.nr_wraps, 0) * self.line_wrapped
