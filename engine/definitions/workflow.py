"""A workflow as its .hwf file describes it."""

from engine.definitions.document import Document, Properties, Step
from engine.definitions.options import is_yes, options, tag


@options
class WorkflowProperties(Properties):
    version: str = tag("workflow_version", default="")
    status: int = tag("workflow_status", default=-1)


@options
class ActionStep(Step):
    x: int = tag("xloc", "GUI/xloc", default=0)
    y: int = tag("yloc", "GUI/yloc", default=0)
    parallel: bool = False

    @property
    def is_start(self) -> bool:
        return self.type.upper() == "SPECIAL" and not is_yes(self.source.get("dummy"))


@options
class WorkflowHop:
    source: str = tag("from", default="")
    target: str = tag("to", default="")
    enabled: bool = True
    on_success: bool = tag("evaluation", default=True)
    unconditional: bool = False


@options
class WorkflowDefinition(Document):
    kind = "workflow"

    properties: WorkflowProperties = tag("info", ".", factory=WorkflowProperties)
    actions: list[ActionStep] = tag("actions/action", factory=list)
    hops: list[WorkflowHop] = tag("hops/hop", factory=list)

    def __post_init__(self) -> None:
        for step in self.actions:
            # The earliest versions of Hop saved Dummy as a kind of Start.
            if step.type.upper() == "SPECIAL" and not step.is_start:
                step.type = "DUMMY"

    @property
    def steps(self) -> list[ActionStep]:
        return self.actions

    def action(self, name: str) -> ActionStep | None:
        return next((step for step in self.actions if step.name.lower() == name.lower()), None)

    def start(self) -> ActionStep | None:
        return next((step for step in self.actions if step.is_start), None)

    def hops_from(self, step: ActionStep) -> list[tuple[WorkflowHop, ActionStep]]:
        """The enabled hops that leave an action, in file order, each with its target."""
        leaving = (hop for hop in self.hops if hop.enabled and hop.source.lower() == step.name.lower())
        return [(hop, target) for hop in leaving if (target := self.action(hop.target))]

    def steps_that_run(self, first: ActionStep | None = None) -> list[ActionStep]:
        """Those that enabled hops lead to from the first, which is Start unless given."""
        first = first or self.start()
        reached = [first] if first else []
        for step in reached:
            for _, target in self.hops_from(step):
                if not any(target is seen for seen in reached):
                    reached.append(target)
        return reached
