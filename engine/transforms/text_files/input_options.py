"""The options of Text file input."""

import base64
from collections.abc import Callable, Iterable

from engine.connectors.files.compression import Compression
from engine.connectors.files.details import Detail, FileDetails, counter_field
from engine.connectors.files.error_files import ErrorOptions
from engine.connectors.files.listing import FileList, file_list
from engine.connectors.files.schema import SCHEMA, schema_fields
from engine.definitions.field_options import FieldOptions
from engine.definitions.node import Node
from engine.definitions.options import ENCODING, FIELD, SOURCE, options, tag
from engine.errors import DefinitionError, HopError
from engine.formats.delimited.splitting import Splitter
from engine.formats.samples import SEPARATORS, delimited_rows, fields_in, sample_file
from engine.runtime.description import Given, Surroundings
from engine.values.field import Field, Layout
from engine.values.types import HopType

_BASE64 = "Base64: "


def _filter_text(node: Node) -> str:
    if not node.text.startswith(_BASE64):
        return node.text
    try:
        return base64.b64decode(node.text.removeprefix(_BASE64)).decode()
    except ValueError:
        raise DefinitionError(f"the filter '{node.text}' is not valid Base64") from None


def _write_filter(text: str, node: Node) -> None:
    is_encoded = node.text.startswith(_BASE64) or text.startswith(_BASE64)
    node.text = _BASE64 + base64.b64encode(text.encode()).decode() if is_encoded else text


@options
class InputField(FieldOptions):
    position: int = -1
    repeat: bool = False
    null_if: str = tag("null_string", "nullif", default="")
    if_null: str = tag("if_null_value", "ifnull", default="", label="Default")


@options
class LineFilter:
    text: str = tag("filter_string", default="", parse=_filter_text, write=_write_filter, label="Filter string")
    # Negative for anywhere in the line.
    position: int = tag("filter_position", default=-1, label="Filter position")
    stops: bool = tag("filter_is_last_line", default=False, label="Stop on filter")
    keeps: bool = tag("filter_is_positive", default=False, label="Positive match")


@options
class TextErrorOptions(ErrorOptions):
    count_field: str = tag("error_count_field", default="", label="Error count fieldname")
    fields_field: str = tag("error_fields_field", default="", label="Error fields fieldname")
    text_field: str = tag("error_text_field", default="", label="Error text fieldname")
    skip_bad_files: bool = tag(default=False, label="Skip error files")
    file_field: str = tag("file_error_field", default="", label="Error file field name")
    file_message_field: str = tag("file_error_message_field", default="", label="File error message field name")

    def line_fields(self) -> dict[str, Field]:
        """Those that tell of the faults in a line."""
        fields = {
            "count": counter_field(self.count_field),
            "fields": Field(self.fields_field),
            "text": Field(self.text_field),
        }
        return {role: field for role, field in fields.items() if field.name and self.ignored}

    def file_fields(self, resolve: Callable[[str], str]) -> dict[str, Field]:
        """Those that tell the error hop of a file that was skipped."""
        names = {"file": self.file_field, "message": self.file_message_field}
        return {
            role: Field(resolve(name))
            for role, name in names.items()
            if name.strip() and self.ignored and self.skip_bad_files
        }


@options
class TextFileDetails(FileDetails):
    def size_detail(self) -> Detail:
        """Alone among Hop's readers, this one gives the size as text."""
        return Field(self.size, length=9), lambda file: str(file.size())


def _sampled_fields(options: "TextFileInputOptions", given: Given) -> list[Field]:
    if not options.is_delimited:
        raise HopError("A file of fixed widths does not show where its fields end. Add them with their positions")
    separator, enclosure, escape = map(given.resolve, (options.separator, options.enclosure, options.escape))
    splitter = Splitter(0, separator, enclosure, "" if escape == enclosure else escape)
    file = sample_file(given, options.files.entries)
    rows = delimited_rows(file, given.resolve(options.encoding), splitter, options.compression)
    return fields_in(rows[: len(rows) - options.footer_lines], options.header_lines)


@options
class TextFileInputOptions:
    files: FileList = file_list("files/file")
    accept_filenames: bool = tag(default=False, label="Accept filenames from previous transform")
    accept_field: str = tag(
        default="", label="Field in the input to use as filename", offers=FIELD, when="accept_filenames"
    )
    accept_transform_name: str = tag(
        default="", refers_to=SOURCE, label="Transform to read filenames from", when="accept_filenames"
    )
    passing_through_fields: bool = tag(
        default=False, label="Pass through fields from previous transform", when="accept_filenames"
    )
    add_to_result_filenames: bool = tag(default=False, label="Add filenames to result")

    file_type: str = tag("file/type", "file_type", default="CSV", offers=("CSV", "Fixed"))
    compression: Compression = tag("file/compression", "compression", default=Compression.NONE)
    encoding: str = tag(default="", offers=ENCODING)
    line_format: str = tag("format", default="mixed", label="Format", offers=("mixed", "Unix", "DOS"))
    separator: str = tag(default=";", offers=SEPARATORS)
    enclosure: str = '"'
    enclosure_breaks: bool = tag(default=False, label="Allow breaks in enclosed fields")
    escape: str = tag("escapechar", default="\\")
    null_if_not_enclosed: bool = False
    length_unit: str = tag("length", default="Characters", offers=("Characters", "Bytes"))

    header: bool = tag(default=False, new=True)
    nr_headerlines: int = tag(default=1, label="Number of header lines", when="header")
    footer: bool = False
    nr_footerlines: int = tag(default=1, label="Number of footer lines", when="footer")
    line_wrapped: bool = tag(default=False, label="Wrapped lines")
    nr_wraps: int = tag(default=1, label="Number of times wrapped", when="line_wrapped")
    layout_paged: bool = tag(default=False, label="Paged layout (printout)")
    nr_lines_per_page: int = tag(default=80, label="Number of lines per page", when="layout_paged")
    nr_lines_doc_header: int = tag(default=0, label="Document header lines", when="layout_paged")
    no_empty_lines: bool = tag("noempty", default=False, label="No empty rows", new=True)
    filters: list[LineFilter] = tag("filters/filter", factory=list)
    limit: int = 0

    fields: list[InputField] = tag("fields/field", factory=list, suggest=_sampled_fields)
    schema: str = tag("schema_definition", "schemaDefinition", default="", refers_to=SCHEMA, label="Schema definition")
    use_schema: bool = tag("ignore_fields", "ignoreFields", default=False, label="Ignore manual fields")
    prepend_file_name: bool = tag("prependFileName", default=False, label="Prepend filename to headers")
    date_format_lenient: bool = tag(default=False, label="Be lenient when parsing dates")
    date_format_locale: str = ""

    include_filename: bool = tag("include", default=False, label="Include filename in output")
    filename_field: str = tag("include_field", default="", when="include_filename")
    rownum: bool = tag(default=False, label="Rownum in output")
    rownum_field: str = tag(default="", when="rownum")
    rownum_by_file: bool = tag("rownumByFile", default=False, when="rownum")
    details: TextFileDetails = tag(".", factory=TextFileDetails, label="Additional output fields")
    errors: TextErrorOptions = tag(".", factory=TextErrorOptions, label="Error handling")

    shown_first = ("files.entries", "separator", "enclosure", "encoding", "header", "fields")

    def declared_fields(self, around: Surroundings) -> list[InputField]:
        if self.use_schema:
            return [field.as_options(InputField) for field in schema_fields(around, self.schema)]
        return self.fields

    def layout_of(self, fields: Iterable[InputField]) -> Layout:
        locale = self.date_format_locale
        return Layout(
            declared.to_field().but(
                type=HopType.STRING if declared.type is HopType.NONE else declared.type,
                lenient_dates=self.date_format_lenient,
                # Under a locale with a country, such as pt_BR, Hop goes on to write these dates with English names.
                date_locale="en_US" if "_" in locale else locale,
            )
            for declared in fields
        )

    def extra_fields(self) -> dict[str, Field]:
        name = {"file": Field(self.filename_field, length=100)} if self.include_filename else {}
        return name | ({"row": counter_field(self.rownum_field)} if self.rownum else {})

    @property
    def names_fields_after_file(self) -> bool:
        return self.prepend_file_name and not (self.use_schema or self.accept_filenames)

    @property
    def passes_input_on(self) -> bool:
        return self.accept_filenames and self.passing_through_fields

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
