"""The options that the readers and writers of whole documents share."""

import re
from collections.abc import Callable
from enum import Enum
from typing import ClassVar

from engine.connectors.files.details import Detail, FileDetails, counter_field, file_details
from engine.connectors.files.listing import FileList, file_list
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import FIELD, options, tag
from engine.values.field import Field
from engine.values.types import HopType

_NO_PART_OF_A_NAME = re.compile(r"\[(?!')[^]]*]|/?text\(\)")
_LAST_NAME = re.compile(r"\['([^']+)']$|([^\W\d][\w -]*)$")


class Operation(Enum):
    """Where a writer's documents go."""

    VALUE = "outputvalue"
    FILE = "writetofile"
    BOTH = "both"


@options
class DocumentField(FieldOptions):
    path: str = tag("path", "xPath", default="")
    repeat: bool = False

    shown_first: ClassVar[tuple[str, ...]] = ("name", "path", "type", "format")

    def to_field(self) -> Field:
        return super().to_field().but(type=HopType.STRING if self.type is HopType.NONE else self.type)

    @property
    def column(self) -> str:
        """The member, element or attribute that its path ends in, which is what a writer calls it."""
        last = _LAST_NAME.search(_NO_PART_OF_A_NAME.sub("", self.path).strip())
        return last[1] or last[2] if last else self.name


@options
class WholeFileOptions:
    """What the readers of documents share with Load file content in memory."""

    files: FileList = file_list("files/file")
    from_field: bool = tag("IsInFields", default=False, label="Source is defined in a field")
    skip_empty: bool = tag("IsIgnoreEmptyFile", default=False, label="Ignore empty file")
    include_filename: bool = tag("include", default=False, label="Include filename in output")
    filename_field: str = tag("include_field", default="", when="include_filename")
    rownum: bool = tag(default=False, label="Rownum in output")
    rownum_field: str = tag(default="", when="rownum")
    limit: int = 0
    add_to_result: bool = tag("addresultfile", default=False, label="Add filenames to result")
    details: FileDetails = file_details()

    def filename_details(self, resolve: Callable[[str], str]) -> list[Detail]:
        name = Field(resolve(self.filename_field), length=250)
        return [(name, lambda file: file.full_name)] if self.include_filename else []


@options
class DocumentOptions(WholeFileOptions):
    source_field: str = tag(
        "valueField",
        "XmlField",
        "YamlField",
        default="",
        label="Get source from a field",
        offers=FIELD,
        when="from_field",
    )
    names_file: bool = tag("IsAFile", default=False, label="Source is a filename", when="from_field")
    names_url: bool = tag("readurl", default=False, label="Read source as URL", when="from_field")
    remove_source: bool = tag(
        "removeSourceField", default=False, label="Do not pass field downstream", when="from_field"
    )
    # Without it, the JSON readers of Hop 2.19 fail even if there are files.
    allow_no_files: bool = tag("doNotFailIfNoFile", default=False, new=True, label="Do not raise an error if no files")
    fields: list[DocumentField] = tag("fields/field", factory=list)

    shown_first: ClassVar[tuple[str, ...]] = ("files.entries", "from_field", "source_field", "names_file", "fields")

    def read_fields(self, resolve: Callable[[str], str]) -> list[Field]:
        return [each.to_field().but(name=resolve(each.name)) for each in self.fields]

    def extra_fields(self, resolve: Callable[[str], str]) -> list[Field]:
        numbers = [counter_field(resolve(self.rownum_field))] if self.rownum else []
        return [*(field for field, _ in self.filename_details(resolve)), *numbers, *self.details.fields(resolve)]

    def passes_on(self, field: Field) -> bool:
        return not (self.from_field and self.remove_source and field.name.lower() == self.source_field.lower())
