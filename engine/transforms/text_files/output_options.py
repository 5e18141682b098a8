"""The options of Text file output."""

from engine.connectors.files.compression import Compression
from engine.connectors.files.naming import OutputFile
from engine.connectors.files.schema import SCHEMA
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import MASK, options, tag


@options
class OutputField(FieldOptions):
    # Without the tag the incoming mask stays. An empty tag clears it.
    format: str | None = tag(default=None, refers_to=MASK)  # type: ignore[assignment]
    null_text: str = tag("nullif", default="")
    rounding: str = tag("roundingType", default="")


@options
class TextFile(OutputFile):
    append: bool = False
    wait_for_rows: bool = tag("do_not_open_new_file_init", default=False)
    add_to_result: bool = tag("add_to_result_filenames", default=True)
    padded: bool = tag("pad", default=False)
    fast_dump: bool = False
    split_every: str = tag("splitevery", default="")


@options
class TextFileOutputOptions:
    file: TextFile = tag(factory=TextFile)
    compression: Compression = Compression.NONE
    create_parent_folder: bool = True
    separator: str = ";"
    enclosure: str = '"'
    enclosure_forced: bool = False
    enclosure_fix_disabled: bool = True
    header: bool = False
    footer: bool = False
    line_format: str = tag("format", default="DOS")
    encoding: str = ""
    ending_line: str = tag("endedLine", default="")
    name_in_field: bool = tag("fileNameInField", default=False)
    name_field: str = tag("fileNameField", default="")
    schema: str = tag("schema_definition", "schemaDefinition", default="", refers_to=SCHEMA)
    use_schema: bool = tag("ignore_fields", "ignoreFields", default=False)
    fields: list[OutputField] = tag("fields/field", factory=list)
