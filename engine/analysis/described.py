"""What is known of a file and its steps without running them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.analysis.doubt import UNKNOWN, Influence, Stream
from engine.definitions.document import Step
from engine.definitions.parsing import Definition
from engine.runtime.description import Description
from engine.values.field import OpenLayout


@dataclass
class DescribedStep:
    step: Step
    # By the name of the step that sends each, and "" for a caller's. An action's are the rows of the result.
    inputs: dict[str, Stream]
    description: Description = field(default_factory=lambda: Description(OpenLayout()))
    output: Stream = UNKNOWN
    # By the next transform's name in lower case, where it gets other fields: the error hop's among them.
    targets: dict[str, Stream] = field(default_factory=dict)
    # On what it writes, apart from what it reads itself.
    influence: Influence = field(default_factory=Influence)
    # What would fail any run in which rows arrive.
    problems: list[str] = field(default_factory=list)
    # What is likely a mistake, although it runs.
    warnings: list[str] = field(default_factory=list)
    # What kept it from describing itself, which may be no more than that its input is unknown.
    failure: BaseException | None = None
    # It may have, with any field allowed, even after a failure.
    has_answered: bool = False
    # The files that it runs, each described with what it is given here.
    calls: list["DescribedFile"] = field(default_factory=list)

    def stream_to(self, target: str) -> Stream:
        return self.targets.get(target.lower(), self.output)


@dataclass
class DescribedFile:
    definition: Definition
    # Each step that runs, by its name, after those that lead to it.
    steps: dict[str, DescribedStep]

    def with_calls(self) -> Iterator["DescribedFile"]:
        """Itself, and each file that it runs, also through others."""
        yield self
        for step in self.steps.values():
            for called in step.calls:
                yield from called.with_calls()
