"""Follows a file's hops, and has each step describe itself with the fields that reach it."""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Mapping

from engine.analysis.described import DescribedFile, DescribedStep
from engine.analysis.doubt import (
    UNKNOWN,
    Influence,
    Stream,
    as_one,
)
from engine.analysis.steps import describe_step, unknown_step
from engine.analysis.variables import variables_at_start
from engine.analysis.watched import Watched
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.definitions.workflow import ActionStep, WorkflowDefinition
from engine.errors import HopError
from engine.runtime.context import RunContext
from engine.runtime.execution import MAX_NESTING
from engine.values.field import OpenLayout

# Files that each call the next one twice would never be done with. Further calls have unknown fields.
MAX_CALLS = 2000


def describe_file(definition: Definition, context: RunContext, *, asks_databases: bool = False) -> DescribedFile:
    """As it is launched with its parameters' defaults."""
    variables = variables_at_start(context.variables, definition)
    return Describer(context, asks_databases=asks_databases).describe(definition, variables)


def describe_pipeline(
    definition: PipelineDefinition, context: RunContext, variables: Variables, fed: Mapping[str, Stream] | None = None
) -> dict[str, DescribedStep]:
    """Unlike `describe_file`, it raises a fault in a type's own code."""
    steps = Describer(context).describe(definition, variables, fed).steps
    for step in steps.values():
        if step.failure and not isinstance(step.failure, HopError):
            raise step.failure
    return steps


class Describer:
    """Describes one file, and those that it calls."""

    def __init__(self, context: RunContext, *, only_problems: bool = False, asks_databases: bool = False) -> None:
        """With `only_problems` it reads no SQL, and follows only the calls that pass rows to or from a pipeline."""
        self.context, self.only_problems, self.asks_databases = context, only_problems, asks_databases
        self._callers: list[str] = []
        self._calls = 0

    def describe(
        self,
        definition: Definition,
        variables: Variables,
        fed: Mapping[str, Stream] | None = None,
        replaced: Collection[str] = (),
    ) -> DescribedFile:
        """`fed` has what a caller sends to some steps. Others, `replaced` in lower case, get other options from it."""
        self._callers.append(definition.uri)
        self._calls += 1
        try:
            if isinstance(definition, PipelineDefinition):
                return DescribedFile(definition, self._transforms(definition, variables, fed or {}, replaced))
            return DescribedFile(definition, self._actions(definition, variables, (fed or {}).get("", UNKNOWN)))
        finally:
            self._callers.pop()

    def may_enter(self, called: Definition) -> bool:
        return called.uri not in self._callers and len(self._callers) < MAX_NESTING and self._calls < MAX_CALLS

    def _transforms(
        self, pipeline: PipelineDefinition, variables: Variables, fed: Mapping[str, Stream], replaced: Collection[str]
    ) -> dict[str, DescribedStep]:
        steps = {step.name: step for step in pipeline.steps_that_run()}
        senders: dict[str, list[str]] = defaultdict(list)
        for source, target in pipeline.links():
            senders[target.name].append(source.name)
        try:
            order = list(graphlib.TopologicalSorter({name: senders[name] for name in steps}).static_order())
        except graphlib.CycleError:
            return {}
        with_error_hop = {each.source.lower() for each in pipeline.error_handling}
        cut_off = {hop.target.lower() for hop in pipeline.hops if not hop.enabled}
        described: dict[str, DescribedStep] = {}
        for name in order:
            inputs = {source: described[source].stream_to(name) for source in senders[name]}
            inputs |= {"": fed[name]} if name in fed else {}
            if name.lower() in replaced:
                described[name] = unknown_step(steps[name], inputs)
                continue
            given = Watched(name, self, variables, inputs)
            given.is_firm &= bool(inputs) or name.lower() not in cut_off
            handling = pipeline.error_hop_of(name) if name.lower() in with_error_hop else None
            described[name] = describe_step(steps[name], pipeline, given, handling)
        return described

    def _actions(self, workflow: WorkflowDefinition, variables: Variables, rows: Stream) -> dict[str, DescribedStep]:
        arriving: dict[str, dict[str, Stream]] = defaultdict(dict)
        described: dict[str, DescribedStep] = {}
        for action in _in_order(workflow):
            inputs = dict(arriving[action.name]) or {"": rows}
            came = as_one(list(inputs.values()))
            given = Watched(action.name, self, variables, {"": came})
            # Few actions have to do with the rows of the result.
            given.influence = Influence()
            step = describe_step(action, workflow, given)
            left = step.description.output
            step.inputs, step.output = inputs, step.output if left or isinstance(left, OpenLayout) else came
            described[action.name] = step
            for _, target in workflow.hops_from(action):
                arriving[target.name][action.name] = step.output
        return described


def _in_order(workflow: WorkflowDefinition) -> list[ActionStep]:
    """Each action after those that lead to it, apart from the hops that close a loop."""
    start = workflow.start()
    seen, finished = set(), []
    waiting = [(start, False)] if start else []
    while waiting:
        action, is_done = waiting.pop()
        if is_done:
            finished.append(action)
        elif action.name not in seen:
            seen.add(action.name)
            waiting += [(action, True), *((target, False) for _, target in workflow.hops_from(action))]
    return finished[::-1]
