"""What a nested pipeline gets from the transform or action that runs it."""

from collections.abc import Iterable

from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.runtime.execution import Call


def pipeline_call(
    child: Definition, inherited: Variables, listed: Iterable[tuple[str, str]], *, pass_all: bool
) -> Call:
    """`listed` has names with their unresolved values, each of which may refer to those before it.

    A name that the child does not declare becomes a variable, and a blank value keeps the caller's.
    """
    declared = {parameter.name for parameter in child.properties.parameters}
    variables = inherited.copy()
    values = {name: variables[name] for name in declared if pass_all and name in variables}
    for name, text in listed:
        value = variables.resolve(text)
        if value.strip():
            variables[name] = value
        values[name] = variables.get(name, value)
    return Call(
        parameters={name: value for name, value in values.items() if name in declared},
        variables={name: value for name, value in values.items() if name not in declared},
    )
