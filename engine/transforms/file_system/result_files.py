"""The two transforms that pass file names between a pipeline and its workflow."""

from collections.abc import Iterator, Sequence

from engine.connectors.files.per_name import PerNameTransform, Values
from engine.definitions.options import FIELD, NoOptions, options, tag
from engine.runtime.description import Description, Given
from engine.runtime.result import ResultFile
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType

_KINDS = {"GENERAL": "General", "LOG": "Log", "ERRORLINE": "Error line", "ERROR": "Error", "WARNING": "Warning"}


@options
class FilesToResultOptions:
    filename_field: str = tag(default="", offers=FIELD)
    file_type: str = tag(default="GENERAL", offers=("GENERAL", "LOG", "ERRORLINE", "ERROR", "WARNING"))


class FilesToResult(PerNameTransform[FilesToResultOptions]):
    title = "Set files in result"
    category = "Workflow"
    supports_error_hop = False

    @classmethod
    def name_fields(cls, options: FilesToResultOptions, given: Given) -> Sequence[str]:
        return [options.filename_field]

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        file, kind = self.locate(texts[0]), self.options.file_type.upper()
        kind = kind if kind in _KINDS else "GENERAL"
        self.pipeline.result_files[file.uri] = ResultFile(file, self.name, self.pipeline.name, kind=kind)
        yield ()


class FilesFromResult(Transform[NoOptions]):
    title = "Get files from result"
    category = "Workflow"

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        texts = map(Field, ("type", "filename", "path", "parentorigin", "origin", "comment"))
        return Description(Layout([*texts, Field("timestamp", HopType.DATE)]))

    def run(self) -> None:
        rows = [_as_row(file) for file in self.pipeline.call.previous.files.values()]
        self.counters.read += len(rows)
        self.emit(Batch.from_rows(self.description().output, rows))


def _as_row(file: ResultFile) -> Values:
    names = (file.location.name, file.location.uri, file.parent_origin, file.origin)
    return (_KINDS[file.kind], *names, file.comment or None, int(file.added * 1000))
