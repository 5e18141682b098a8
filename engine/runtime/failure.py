"""Why a run failed, and where."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.errors import HopError, describe
from engine.runtime.log import LogLine

# A loop may add one in each round.
_MOST_SEQUELS = 3


class Place(NamedTuple):
    execution_id: str
    # "action" or "transform"
    kind: str
    name: str


@dataclass(frozen=True)
class Failure:
    # Empty for a condition that is just false, and for an Abort without a message.
    cause: str = ""
    # The line of the log that tells of it.
    line: LogLine | None = None
    # The step that failed, then the step that ran its pipeline or workflow, and so on outwards.
    places: tuple[Place, ...] = ()
    # What else went wrong while it was dealt with.
    sequels: tuple["Failure", ...] = ()
    # Whether it is an Abort action's, with no other failure behind it.
    is_abort: bool = False

    @classmethod
    def of(cls, error: BaseException, line: LogLine) -> "Failure":
        """`line` has logged the error."""
        failure = error.failure if isinstance(error, Failed) else cls(describe(error))
        return failure.told_by(line)

    def told_by(self, line: LogLine) -> "Failure":
        """Unless a line nearer to the cause tells of it."""
        return self if self.line else replace(self, line=line)

    def at(self, place: Place) -> "Failure":
        """Within one run, it stays with the step where it began."""
        is_placed = self.places and self.places[-1].execution_id == place.execution_id
        return self if is_placed else replace(self, places=(*self.places, place))

    def then(self, later: "Failure") -> "Failure":
        """This as the cause, and what the later one adds. Of the two, one that says nothing gives way."""
        if not later.cause:
            return self
        if not self.cause:
            return later
        # Two branches may bring the same failure, and a loop the same sequel again.
        told = {str(each): each for each in (*self.sequels, later._alone(), *later.sequels)}
        told.pop(str(self._alone()), None)
        return replace(self, sequels=tuple(told.values())[-_MOST_SEQUELS:])

    def __str__(self) -> str:
        """The cause comes early, since lists cut the rest."""
        text = self.cause or ("Aborting workflow." if self.is_abort else "its result is false")
        if self.places:
            first, *outer = self.places
            text = f"{first.kind.capitalize()} '{first.name}': {text}"
            if outer:
                callers = ", ".join(f"in {place.kind} '{place.name}'" for place in outer)
                text = f"{text.rstrip('.')} ({callers})"
        for sequel in self.sequels:
            text = f"{text.rstrip('.')}. {sequel}"
        return text

    def _alone(self) -> "Failure":
        return replace(self, sequels=())


class Failed(HopError):
    """A step fails because of a failure elsewhere, such as in a pipeline that it runs."""

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure
