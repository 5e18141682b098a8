"""Finds what keeps a definition from running as it would in Hop, before anything runs."""

import graphlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from engine.definitions.document import Step
from engine.definitions.node import Node
from engine.definitions.options import DEFINITION, references
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration, find_run_configuration
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError, UnsupportedError
from engine.locations import locate
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.plugin_ids import STEP_TYPES
from engine.runtime.registry import class_of, options_of


def role_in(definition: Definition) -> str:
    return "transform" if isinstance(definition, PipelineDefinition) else "action"


def label_of(definition: Definition) -> str:
    return str(locate(definition.uri)) if definition.uri else f"{definition.kind.capitalize()} '{definition.name}'"


def obstacles(definition: Definition, steps: Sequence[Step] | None = None) -> Iterator[DefinitionError]:
    """Among the steps that would run, unless others are given."""
    role = role_in(definition)
    for step in definition.steps_that_run() if steps is None else steps:
        try:
            with STEP_TYPES[role].blaming(step.type):
                refusals = list(class_of(role, step.type).refusals(options_of(role, step)))
            yield from (UnsupportedError(f"{role} '{step.name}': {refusal}") for refusal in refusals)
        except DefinitionError as error:
            yield type(error)(f"{role} '{step.name}': {error}")
    if isinstance(definition, PipelineDefinition):
        yield from _graph_obstacles(definition)
    elif steps is None and not definition.start():
        yield DefinitionError("it has no Start action")


def refuse(definition: Definition, steps: Sequence[Step] | None = None) -> None:
    """Raises one error that names every obstacle."""
    if found := list(obstacles(definition, steps)):
        kind = UnsupportedError if any(isinstance(error, UnsupportedError) for error in found) else DefinitionError
        raise kind(f"{label_of(definition)} cannot run: {'; '.join(map(str, found))}")


def doubts(definition: Definition) -> Iterator[str]:
    """What may make the result differ from Hop's, but is no reason to refuse. Ask for the obstacles first."""
    for step in definition.steps_that_run():
        for path in step.unknown_tags:
            yield f"{role_in(definition)} '{step.name}': <{path}> is set, but it is not known here and is ignored"


def log_doubts(definition: Definition, execution: Execution) -> None:
    """Once in a job, however often the file is called."""
    shared = execution.lineage()[-1].shared
    if shared.setdefault((log_doubts, definition.uri or definition.name), execution.id) == execution.id:
        for doubt in doubts(definition):
            execution.log.minimal(f"Warning: {doubt}")


def refuse_history(definition: Definition, configurations: Mapping[str, RunConfiguration]) -> None:
    """`configurations` has that of the `pipeline`, and that of the `workflow` which runs it."""
    locations = {kind: each.history for kind, each in configurations.items() if each.history}
    for step in definition.steps_that_run() if locations else ():
        needs = class_of(role_in(definition), step.type).history_needs(step.options) if step.options else {}
        for kind in needs.keys() & locations.keys():
            history = f"the execution information in '{locations[kind]}', which only Apache Hop keeps"
            where = f"{role_in(definition)} '{step.name}'"
            raise UnsupportedError(f"{label_of(definition)} cannot run: {where}: '{needs[kind]}' needs {history}")


def refuse_nested(
    definition: Definition, configuration: RunConfiguration, context: RunContext, variables: Variables
) -> None:
    """Raises if a file that this one is known to call needs Java, so that no run is left half done for that reason."""
    variables = variables.copy()
    variables.resolver = context.resolver()
    seen = {(definition.uri, configuration.name)}
    callers = [(definition, configuration)]
    for caller, around in callers:
        _refuse_resolvers(caller, variables)
        called = {(child.uri, own.name): (child, own) for child, own in _called_by(caller, context, variables)}
        children = [each for key, each in called.items() if key not in seen]
        seen.update(called)
        for step in caller.steps_that_run():
            children += ((child, RunConfiguration()) for child in derived_by(step, caller, context, variables))
        for child, own in children:
            callers.append((child, own))
            # Any other fault in a nested file is an ordinary failure, which a failure hop may handle.
            if any(isinstance(error, UnsupportedError) for error in obstacles(child)):
                refuse(child)
            refuse_history(child, {caller.kind: around, child.kind: own})


def derived_by(step: Step, definition: Definition, context: RunContext, variables: Variables) -> Iterator[Definition]:
    """Such as the pipelines of unit tests, without the transforms that the tests replace."""
    if step.options:
        yield from class_of(role_in(definition), step.type).derived_definitions(step.options, context, variables)


def resolver_obstacles(node: Node, variables: Variables) -> Iterator[UnsupportedError]:
    """Any option may hold a `#{resolver:path}`, or a variable that does."""
    try:
        variables.resolve(node.text)
    except UnsupportedError as error:
        yield error
    except HopError:
        pass  # The variables may be others by the time that it runs.
    for child in node.children:
        yield from resolver_obstacles(child, variables)


def _refuse_resolvers(definition: Definition, variables: Variables) -> None:
    if b"#{" in definition.content or any("#{" in value for value in variables.values()):
        for step in definition.steps_that_run():
            for error in resolver_obstacles(step.source, variables):
                where = f"{role_in(definition)} '{step.name}'"
                raise UnsupportedError(f"{label_of(definition)} cannot run: {where}: {error}")


def _called_by(
    definition: Definition, context: RunContext, variables: Variables
) -> Iterator[tuple[Definition, RunConfiguration]]:
    variables = variables.copy()
    if definition.uri:
        variables["Internal.Entry.Current.Folder"] = locate(definition.uri).parent.uri
    for step in definition.steps_that_run():
        for kind, name, among in references(step.options) if step.options else ():
            if kind != DEFINITION:
                continue
            try:
                child = context.load(context.project.locate(variables.resolve(name)))
                chosen = variables.resolve(getattr(among, "run_configuration", ""))
                configuration = find_run_configuration(context.metadata, child.kind, chosen)
            except HopError:
                continue  # Its name may be set, or the file written, only while the run goes on.
            if configuration.engine.name.lower() == "local":
                yield child, configuration


def _graph_obstacles(definition: PipelineDefinition) -> Iterator[DefinitionError]:
    steps = definition.steps_that_run()
    for name, count in Counter(step.name.lower() for step in steps).items():
        if count > 1:
            yield DefinitionError(f"{count} transforms are named '{name}'")
    for step in steps:
        if step.custom_distribution:
            yield UnsupportedError(f"transform '{step.name}': the distribution '{step.custom_distribution}' needs Java")
        if step.partitioning.active and step.partitioning.method.lower() not in ("modpartitioner", "mod", "mirror"):
            yield UnsupportedError(f"transform '{step.name}': the partitioner '{step.partitioning.method}' needs Java")
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for source, target in definition.links():
        order.add(target.name, source.name)
    try:
        order.prepare()
    except graphlib.CycleError as cycle:
        yield DefinitionError(f"its hops form a loop: {' -> '.join(cycle.args[1])}")
