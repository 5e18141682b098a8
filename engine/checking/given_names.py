"""The variables that a project does not set itself, but that get a value once it runs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import javaproperties

from engine.definitions.listing import definition_files
from engine.definitions.node import Node
from engine.definitions.run_configuration import run_configurations
from engine.errors import HopError
from engine.locations import LocalLocation
from engine.runtime.context import RunContext

# Where a step names a variable that it sets, or passes to what it runs.
_SETTING_TAGS = {
    "fields/field": "variable_name",
    "parameters/parameter": "name",
    "parameters/variable_mapping": "variable",
    "parameters/variablemapping": "variable",
    "mappings/parameters/variablemapping": "variable",
    ".": "reply_variable",
}
_SET_BY_SCRIPT = re.compile(r"""\bset(?:Variable|EnvironmentVar|Property)\(\s*["']([^"']+)["']""")


def given_names(context: RunContext) -> set[str]:
    """Its files' parameters, what their steps set or pass on, and the variables of its run configurations."""
    home = Path(context.variables["PROJECT_HOME"])
    names: set[str] = set()
    for kind in ("pipeline", "workflow"):
        with suppress(HopError):
            names.update(each.name for one in run_configurations(context.metadata, kind) for each in one.variables)
    for path in definition_files(context.project.source.pinned or home):
        with suppress(HopError):
            definition = context.load(LocalLocation(home / path))
            names.update(parameter.name for parameter in definition.properties.parameters)
            for step in definition.steps_that_run():
                names.update(_set_by(step.source), _in_properties_file(step.source, context, (home / path).parent))
    return names


def _set_by(step: Node) -> Iterator[str]:
    for holder, name in _SETTING_TAGS.items():
        yield from (each.get(name) for each in step.all(holder))
    for text in _texts(step):
        yield from _SET_BY_SCRIPT.findall(text)


def _texts(node: Node) -> Iterator[str]:
    yield node.text
    for child in node.children:
        yield from _texts(child)


def _in_properties_file(step: Node, context: RunContext, folder: Path) -> list[str]:
    """That of the action Set variables."""
    if step.first("file_variable_type") and (name := step.get("filename")):
        variables = context.variables.copy()
        variables["Internal.Entry.Current.Folder"] = variables["Internal.Workflow.Filename.Folder"] = str(folder)
        with suppress(HopError, OSError, ValueError):
            file = context.project.locate(variables.resolve(name))
            if file.local_path:
                return list(javaproperties.loads(context.project.source.read(file).decode("utf-8-sig")))
    return []
