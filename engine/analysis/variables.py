"""The variables that a file is known to start with."""

import re

from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.runtime.execution import Call

VARIABLE = re.compile(r"\$\{([^}]*)\}|%%(.+?)%%")

_FOLDERS = (
    "Internal.Entry.Current.Folder",
    "Internal.Pipeline.Filename.Directory",
    "Internal.Workflow.Filename.Folder",
)


def variables_at_start(inherited: Variables, definition: Definition, call: Call | None = None) -> Variables:
    """A parameter with no value stays unresolved, as its value comes with the launch."""
    call, variables = call or Call(), inherited.copy()
    if definition.uri:
        variables.update(dict.fromkeys(_FOLDERS, definition.uri.rpartition("/")[0]))
    variables.update(call.variables)
    declared = definition.properties.parameters
    variables.activate((each for each in declared if each.default or call.parameters.get(each.name)), call.parameters)
    for name in {*call.variables, *call.parameters} & variables.keys():
        # The caller passes on what it does not know either.
        if not variables[name] or f"${{{name}}}" in variables[name]:
            del variables[name]
    return variables


def has_variable(text: str) -> bool:
    return "#{" in text or bool(VARIABLE.search(text))


def may_vary(text: str) -> bool:
    """Whether it has a variable that a launch may set otherwise."""
    return "#{" in text or any(
        (match[1] or match[2]) not in ("PROJECT_HOME", *_FOLDERS) for match in VARIABLE.finditer(text)
    )
