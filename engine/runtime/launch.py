"""Makes a run from a definition, on the engine that its run configuration names."""

import pkgutil
from collections.abc import Mapping

from engine.definitions.parsing import KINDS, Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import find_run_configuration
from engine.errors import DefinitionError, UnsupportedError
from engine.locations import Location
from engine.runtime.context import RunContext
from engine.runtime.execution import Call, Caller, Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.plugin_ids import other_engine
from engine.runtime.workflow import WorkflowRun


def create_execution(
    definition: Definition, context: RunContext, call: Call, caller: Caller | None = None
) -> Execution:
    """Raises a HopError for whatever can be told to be wrong without a side effect."""
    variables = caller.variables if caller else context.variables
    configuration = find_run_configuration(context.metadata, definition.kind, variables.resolve(call.run_configuration))
    place = other_engine(configuration)
    if context.preview and (place or definition.kind != "pipeline"):
        if caller:
            context.preview.refuse(caller.execution, caller.name, "runs a workflow, or a pipeline on another engine")
        raise UnsupportedError(f"A preview runs a pipeline locally, which '{configuration.name}' does not")
    if place:
        return pkgutil.resolve_name(place)(definition, context, call, configuration, caller)
    if isinstance(definition, PipelineDefinition):
        return PipelineRun(definition, context, call, configuration, caller)
    return WorkflowRun(definition, context, call, configuration, caller)


def load_file(context: RunContext, name: str) -> Definition:
    return context.load(locate_file(context, name))


def locate_file(context: RunContext, name: str) -> Location:
    """The file that a user names, which may hold variables, and is also looked for under the project's home."""
    name = context.variables.resolve(name)
    if not name.lower().endswith(tuple(KINDS)):
        raise DefinitionError(f"{name} is neither a pipeline (.hpl) nor a workflow (.hwf)")
    project = context.project
    location = project.locate(name)
    if not project.source.exists(location) and ":" not in name:
        in_home = project.locate(f"{context.variables['PROJECT_HOME']}/{name}")
        location = in_home if project.source.exists(in_home) else location
    return location


def user_call(
    definition: Definition, context: RunContext, values: Mapping[str, str], run_configuration: str = ""
) -> Call:
    """As hop-run takes `-p`: undeclared names become variables, and a parameter also takes a variable of its name."""
    declared = [parameter.name for parameter in definition.properties.parameters]
    inherited = context.variables
    if not all(map(values.get, declared)):
        configuration = find_run_configuration(context.metadata, definition.kind, inherited.resolve(run_configuration))
        inherited = inherited.copy()
        configuration.apply_to(inherited)
    return Call(
        run_configuration=run_configuration,
        parameters={name: values.get(name) or inherited.get(name, "") for name in declared},
        variables={name: value for name, value in values.items() if name not in declared},
    )
