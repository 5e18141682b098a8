"""The base class of actions."""

from typing import TYPE_CHECKING, ClassVar

from engine.locations import Location
from engine.runtime.log import Log
from engine.runtime.participant import OptionsT, Participant
from engine.runtime.result import Result, ResultFile

if TYPE_CHECKING:
    from engine.runtime.workflow import WorkflowRun


class Action(Participant[OptionsT]):
    """Made anew each time the workflow reaches it."""

    # Whether success and failure hops may leave it, or only unconditional ones.
    evaluates: ClassVar[bool] = True
    # Whether the errors of the action before are forgotten on the way in.
    resets_errors: ClassVar[bool] = True
    # Whether branches that arrive while it runs end there.
    joins_branches: ClassVar[bool] = False
    # Whether it can at most tell of a failure before it, which then stays the reason if the workflow fails.
    only_tells: ClassVar[bool] = False
    # Whether it always stops the workflow with an error.
    aborts: ClassVar[bool] = False
    # Whether it is a condition, which a continued job asks again if its answer led to an Abort.
    only_asks: ClassVar[bool] = False
    # Whether it takes no time and changes nothing outside the run, so that a checkpoint need not store it at once.
    stays_inside: ClassVar[bool] = False

    def __init__(self, name: str, options: OptionsT, workflow: "WorkflowRun", log: Log) -> None:
        super().__init__(name, options, workflow, log)
        self.workflow = workflow
        self.variables["Internal.Action.ID"] = self.id

    def execute(self, result: Result) -> bool:
        """Does the work on its own copy of the previous result, and returns whether it succeeded.

        A HopError or OSError is an ordinary failure: it is logged, counts as one error, and takes the failure hops.
        """
        raise NotImplementedError

    def add_result_file(self, result: Result, location: Location, comment: str = "", kind: str = "GENERAL") -> None:
        result.files[location.uri] = ResultFile(location, self.name, self.workflow.name, comment, kind)
