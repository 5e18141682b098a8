from enum import Enum

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.execution import Stopped
from engine.runtime.failure import Failed, Failure, Place
from engine.runtime.log import LogLevel
from engine.runtime.sniffing import rows_for_log
from engine.runtime.transform import BatchTransform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch


class Manner(Enum):
    ABORT = "ABORT"
    WITH_ERROR = "ABORT_WITH_ERROR"
    SAFE_STOP = "SAFE_STOP"


@options
class AbortOptions:
    threshold: str = tag("row_threshold", default="", label="Abort threshold")
    message: str = ""
    always_log_rows: bool = False
    manner: Manner = tag("abort_option", default=Manner.ABORT, label="Abort option")


class Abort(BatchTransform[AbortOptions]):
    title = "Abort"
    category = "Flow"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: AbortOptions, given: Given) -> Description:
        return Description(given.input)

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
        own = self.resolve(self.options.message)
        message = own or f"Aborting after having seen {self._seen + 1} rows."
        if self.options.manner is Manner.WITH_ERROR:
            rejection = self._rejection_of(row)
            # Past a threshold, the count is part of the cause.
            sequel = Failure(message if self._seen else own).at(Place(self.pipeline.id, "transform", self.name))
            raise Failed(message, rejection.then(sequel) if rejection else Failure(message))
        self.log.error(message)
        self.pipeline.end_early()
        raise Stopped

    def _rejection_of(self, row: Batch) -> Failure | None:
        """Why the row came down an error hop. Where it does not say so any more, the first rejection stands for it."""
        found = []
        for copy in self._rejecting_copies():
            assert copy.error_hop
            field, place = copy.error_hop.description_field, Place(self.pipeline.id, "transform", copy.step.name)
            error = row.text(field)[0] if field and field in row.layout else None
            if error in copy.rejections:
                return Failure(error, copy.rejections[error], (place,))
            first = None if error else next(iter(copy.rejections.values()), None)
            if cause := error or (first and first.message):
                found.append(Failure(cause, first, (place,)))
        return found[0] if found else None

    def _rejecting_copies(self) -> list[TransformCopy]:
        """Those whose error hops lead here. None if other rows can come here too."""
        definition, reached, rejecting = self.pipeline.definition, [self.name], []
        for name in reached:
            sources = [source.name for source, target in definition.links() if target.name == name]
            if not sources:
                return []
            for source in sources:
                handling = definition.error_hop_of(source)
                if handling and handling.target.lower() == name.lower():
                    rejecting += self.pipeline.copies_of(source)
                elif source not in reached:
                    reached.append(source)
        return [copy for copy in rejecting if copy.error_hop]
