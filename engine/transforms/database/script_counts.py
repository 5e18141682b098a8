"""The fields in which the transforms that run SQL scripts tell how many rows those touched."""

from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import options, tag
from engine.runtime.result import Counters
from engine.values.field import Field
from engine.values.types import HopType


@options
class ScriptCountOptions(ConnectionOptions):
    update_field: str = tag(default="", label="Field to contain update stats")
    insert_field: str = tag(default="", label="Field to contain insert stats")
    delete_field: str = tag(default="", label="Field to contain delete stats")
    read_field: str = tag(default="", label="Field to contain read stats")

    def count_fields(self) -> list[Field]:
        return [Field(name, HopType.INTEGER, 10, 0) for name, _ in self._named(Counters())]

    def counts(self, lines: Counters) -> list[int]:
        return [count for _, count in self._named(lines)]

    def _named(self, lines: Counters) -> list[tuple[str, int]]:
        names = (self.update_field, self.insert_field, self.delete_field, self.read_field)
        counts = (lines.updated, lines.output, lines.deleted, lines.read)
        return [(name, count) for name, count in zip(names, counts, strict=True) if name]
