"""A workflow for a Python program: read from somewhere, or built in memory."""

from typing import Literal, TypeVar, Unpack, cast

from engine.api.hop_file import HopFile, RunOptions
from engine.api.run import PlainRun
from engine.definitions.workflow import ActionStep, WorkflowDefinition, WorkflowHop
from engine.errors import DefinitionError
from engine.runtime.action import Action

OptionsT = TypeVar("OptionsT")


class Workflow(HopFile[WorkflowDefinition]):
    _role = "action"
    _definition_class = WorkflowDefinition

    def add(
        self,
        name: str,
        action: type[Action[OptionsT]],
        options: OptionsT | None = None,
        *,
        parallel: bool = False,
        at: tuple[int, int] | None = None,
    ) -> None:
        """With `parallel`, the actions that follow it run at the same time."""
        step = ActionStep(**self._new_step(name, cast(type, action), options, at), parallel=parallel)
        self.definition.actions.append(step)

    def hop(self, *names: str, on: Literal["success", "failure", "always"] = "success") -> None:
        """From each of these actions to the next. As in Hop, a hop from Start is always followed."""
        if on not in ("success", "failure", "always"):
            raise DefinitionError(f"A hop is followed on 'success', 'failure' or 'always', not on '{on}'")
        start = self.definition.start()
        for source, target in self._links(names):
            always = on == "always" or bool(start and start.name == source)
            hop = WorkflowHop(source=source, target=target, on_success=on != "failure", unconditional=always)
            self.definition.hops.append(hop)

    def prepare(self, **options: Unpack[RunOptions]) -> PlainRun:
        return PlainRun(self._execution(self.definition, options))
