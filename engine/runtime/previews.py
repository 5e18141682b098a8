"""A preview: a run that reads as any other does, and changes nothing outside itself."""

from typing import TYPE_CHECKING, NoReturn

from engine.errors import HopError
from engine.runtime.result import Result

if TYPE_CHECKING:
    from engine.runtime.execution import Execution


class Preview:
    """Set it on a run's context. Whatever would change something then asks it, also in a nested run."""

    def __init__(self) -> None:
        # What each transform that only passed its rows on would have done, by its name.
        self.left_out: dict[str, str] = {}
        self._refusal = ""

    def refuse(self, run: "Execution", step: str, effect: str) -> NoReturn:
        """It ends the whole preview, as an error hop, a script or a calling transform could swallow an error."""
        where = f" of '{run.name}'" if run.parent else ""
        self._refusal = self._refusal or (
            f"A preview cannot run transform '{step}'{where}: it {effect}. Run the draft, or preview an earlier step"
        )
        outermost = run.lineage()[-1]
        outermost.finishers.append(self._fail)
        outermost.stop()
        raise HopError(self._refusal)

    def _fail(self, result: Result) -> None:
        if not result.errors:
            raise HopError(self._refusal)
