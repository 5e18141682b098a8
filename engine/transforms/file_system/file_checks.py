"""The transforms that tell whether a file exists, and whether it is locked."""

from collections.abc import Iterator, Sequence

from engine.connectors.files.listing import is_locked
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Given
from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType

_CHANGE_A_FILE_FOR_EACH_ROW = {
    *("binaryfileoutput", "changefileencoding", "processfiles", "textfileoutput", "zipfile"),
    *("execprocess", "pipelineexecutor", "scriptvaluemod", "workflowexecutor"),
}


@options
class FileCheckOptions:
    name_field: str = tag("filenamefield", default="", label="Filename field", offers=FIELD)
    result_field: str = tag("resultfieldname", default="")
    add_to_result: bool = tag("addresultfilenames", default=False)
    include_kind: bool = tag("includefiletype", default=False, label="Include file type")
    kind_field: str = tag("filetypefieldname", default="", label="File type field")

    @property
    def tells_kind(self) -> bool:
        return self.include_kind and bool(self.kind_field)


class FileCheck(PerNameTransform[FileCheckOptions]):
    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("The result field has no name")

    @classmethod
    def name_fields(cls, options: FileCheckOptions, given: Given) -> Sequence[str]:
        return [options.name_field]

    @classmethod
    def added_fields(cls, options: FileCheckOptions, given: Given) -> Sequence[Field]:
        answer = Field(given.resolve(options.result_field), HopType.BOOLEAN)
        return [answer] + [Field(given.resolve(options.kind_field))] * options.tells_kind


class FileExists(FileCheck):
    title = "File exists"
    category = "Validation"
    error_code = "FileExistsO01"

    def open(self) -> None:
        super().open()
        # "Write it unless it is there" has to see the files that earlier rows made.
        if any(copy.step.type.lower() in _CHANGE_A_FILE_FOR_EACH_ROW for copy in self.pipeline.copies):
            self.pipeline.exchange.keep_in_step(BATCH_ROWS)

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        file = self.locate(texts[0]) if texts[0] else None
        kind = file.kind if file and file.exists() else None
        if file and kind == "file" and self.options.add_to_result:
            self.add_result_file(file, "File was found by a File exists transform")
        yield [kind is not None] + [kind] * self.options.tells_kind


class FileLocked(FileCheck):
    title = "Check if file is locked"
    category = "Utility"
    error_code = "FileLocked001"

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        file = self.locate(texts[0]) if texts[0] else None
        if file and self.options.add_to_result:
            self.add_result_file(file, "File was checked for a lock")
        yield [file is not None and is_locked(file)]
