"""The options of Text file output."""

from collections.abc import Sequence

from engine.connectors.files.compression import Compression
from engine.connectors.files.naming import OutputFile
from engine.connectors.files.schema import SCHEMA, schema_fields
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import ENCODING, FIELD, MASK, options, tag
from engine.formats.samples import SEPARATORS
from engine.runtime.description import Surroundings
from engine.values.field import Layout


@options
class OutputField(FieldOptions):
    name: str = tag(default="", offers=FIELD)
    # Without the tag the incoming mask stays. An empty tag clears it.
    format: str | None = tag(default=None, refers_to=MASK)  # type: ignore[assignment]
    null_text: str = tag("nullif", default="", label="Null")
    rounding: str = tag("roundingType", default="", label="Rounding type")


@options
class TextFile(OutputFile):
    append: bool = False
    wait_for_rows: bool = tag("do_not_open_new_file_init", default=False, label="Do not create file at start")
    add_to_result: bool = tag("add_to_result_filenames", default=True, label="Add filenames to result")
    padded: bool = tag("pad", default=False, label="Right pad fields")
    fast_dump: bool = tag(default=False, label="Fast data dump (no formatting)")
    split_every: str = tag("splitevery", default="", label="Split every ... rows")


@options
class TextFileOutputOptions:
    file: TextFile = tag(factory=TextFile, new=TextFile(extension="txt"))
    compression: Compression = Compression.NONE
    create_parent_folder: bool = True
    separator: str = tag(default=";", offers=SEPARATORS)
    enclosure: str = '"'
    enclosure_forced: bool = tag(default=False, label="Force the enclosure around fields")
    enclosure_fix_disabled: bool = tag(default=True, label="Disable the enclosure fix")
    header: bool = tag(default=False, new=True)
    footer: bool = False
    line_format: str = tag(
        "format", default="DOS", label="Format", offers={"DOS": "CR+LF", "UNIX": "LF", "CR": "", "None": ""}
    )
    encoding: str = tag(default="", offers=ENCODING)
    ending_line: str = tag("endedLine", default="", label="Add ending line of file")
    name_in_field: bool = tag("fileNameInField", default=False, label="Accept file name from field")
    name_field: str = tag("fileNameField", default="", label="File name field", offers=FIELD, when="name_in_field")
    schema: str = tag("schema_definition", "schemaDefinition", default="", refers_to=SCHEMA, label="Schema definition")
    use_schema: bool = tag("ignore_fields", "ignoreFields", default=False, label="Ignore manual fields")
    fields: list[OutputField] = tag("fields/field", factory=list)

    shown_first = (
        "file.name",
        "file.extension",
        "separator",
        "enclosure",
        "encoding",
        "line_format",
        "header",
        "file.append",
        "fields",
    )

    def listed_fields(self, around: Surroundings) -> list[OutputField]:
        if self.use_schema:
            return [field.as_options(OutputField) for field in schema_fields(around, self.schema)]
        return self.fields


def formatted(layout: Layout, listed_fields: Sequence[OutputField]) -> Layout:
    """The layout as the field list changes it, for the file and for the next transform too."""
    positions = [layout.position(listed.name) for listed in listed_fields]
    fields = list(layout)
    for position, listed in zip(positions, listed_fields, strict=True):
        fields[position] = fields[position].but(
            length=listed.length,
            precision=listed.precision,
            mask=fields[position].mask if listed.format is None else listed.format,
            decimal=listed.decimal,
            group=listed.group,
            currency=listed.currency,
            trim=listed.trim,
            rounding=listed.rounding or "half_even",
            padded=True,
        )
    return Layout(fields)
