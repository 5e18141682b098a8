from engine.definitions.options import FIELD, options, tag
from engine.runtime.description import Description, Given
from engine.runtime.log import LogLevel
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


@options
class LoggedField:
    name: str = tag(default="", offers=FIELD)


@options
class WriteToLogOptions:
    level: LogLevel = tag("loglevel", default=LogLevel.BASIC, label="Log level")
    message: str = tag("logmessage", default="", label="Log message", language="text")
    shows_names: bool = tag("displayHeader", default=False, label="Print header", new=True)
    limited: bool = tag("limitRows", default=False, label="Limit rows")
    limit: int = tag("limitRowsNumber", default=0, label="Nr of rows to print", when="limited")
    fields: list[LoggedField] = tag("fields/field", factory=list)


class WriteToLog(BatchTransform[WriteToLogOptions]):
    title = "Write to log"
    category = "Utility"

    @classmethod
    def describe(cls, options: WriteToLogOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[field.name] for field in options.fields] or layout.fields)

    def open(self) -> None:
        self._logged = 0

    def process(self, batch: Batch) -> Batch:
        options = self.options
        positions = [batch.layout.position(field.name) for field in options.fields] or [*range(len(batch.layout))]
        # Hop looks at the limit only after it has logged a row.
        rows = batch.slice(0, max(options.limit, 1) - self._logged) if options.limited else batch
        if len(rows) and self.log.shows(options.level):
            self._write(rows, positions)
        return batch

    def _write(self, rows: Batch, positions: list[int]) -> None:
        message = self.resolve(self.options.message)
        labels = [f"{rows.layout[position].name} = " if self.options.shows_names else "" for position in positions]
        columns = [rows.text(position).fill_null("null").to_list() for position in positions]
        for row in range(len(rows)):
            self._logged += 1
            lines = [
                "",
                f"------------> Linenr {self._logged}------------------------------",
                *((message, "") if message else ()),
                *(label + column[row] for label, column in zip(labels, columns, strict=True)),
                "",
                "====================",
            ]
            self.log.write(self.options.level, "\n".join(lines))
