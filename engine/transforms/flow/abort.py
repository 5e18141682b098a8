from enum import Enum

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.execution import Stopped
from engine.runtime.log import LogLevel
from engine.runtime.sniffing import rows_for_log
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


class Manner(Enum):
    ABORT = "ABORT"
    WITH_ERROR = "ABORT_WITH_ERROR"
    SAFE_STOP = "SAFE_STOP"


@options
class AbortOptions:
    threshold: str = tag("row_threshold", default="")
    message: str = ""
    always_log_rows: bool = False
    manner: Manner = tag("abort_option", default=Manner.ABORT)


class Abort(BatchTransform[AbortOptions]):
    title = "Abort"
    takes_mixed_layouts = True

    def open(self) -> None:
        self._seen = 0
        try:
            self._threshold = max(self.number(self.options.threshold, "The abort threshold", blank=0), 0)
        except HopError as error:
            self.log.error(f"{error}. The first row will abort the pipeline")
            self._threshold = 0

    def process(self, batch: Batch) -> None:
        allowed = batch.slice(0, self._threshold - self._seen)
        level = LogLevel.MINIMAL if self.options.always_log_rows else LogLevel.ROWLEVEL
        if self.log.shows(level):
            for number, row in enumerate(rows_for_log(allowed), self._seen + 1):
                self.log.write(level, f"Seen row nr {number} : {row}")
        self._seen += len(allowed)
        self.emit(batch.slice(0, len(allowed) + 1))
        if len(batch) > len(allowed):
            self._abort(batch.slice(len(allowed), 1))

    def _abort(self, row: Batch) -> None:
        self.log.error(f"Row nr {self._seen + 1} causing abort : {rows_for_log(row)[0]}")
        message = self.resolve(self.options.message) or f"Aborting after having seen {self._seen + 1} rows."
        if self.options.manner is Manner.WITH_ERROR:
            raise HopError(message)
        self.log.error(message)
        self.pipeline.stop()
        raise Stopped
