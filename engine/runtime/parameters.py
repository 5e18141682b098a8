"""What a nested pipeline or workflow gets from the transform or action that runs it."""

from collections.abc import Iterable, Mapping

from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.runtime.execution import Call


def nested_call(child: Definition, values: Mapping[str, str], *, pass_all: bool) -> Call:
    """A name that the child does not declare becomes a variable, and an empty value stands for the default.

    Only with `pass_all` does a parameter that `values` lacks take the caller's variable in place of its default.
    """
    declared = {parameter.name for parameter in child.properties.parameters}
    hidden = {name: "" for name in declared if name in values or not pass_all}
    return Call(
        parameters={name: value for name, value in values.items() if name in declared},
        variables={**values, **hidden},
    )


def pipeline_call(
    child: Definition,
    inherited: Variables,
    listed: Iterable[tuple[str, str]],
    *,
    pass_all: bool,
    from_row: Mapping[str, str] | None = None,
) -> Call:
    """`listed` has names with their unresolved values, each of which may refer to `from_row` and to those before it.

    A blank value keeps the caller's, but does not replace a default unless `pass_all` is on.
    """
    defaults = {parameter.name: parameter.default for parameter in child.properties.parameters}
    variables = inherited.copy()
    values = {name: variables[name] for name in defaults if pass_all and name in variables}
    for each in (values, variables):
        each.update(from_row or {})
    for name, text in listed:
        value = variables.resolve(text)
        if value.strip():
            variables[name] = values[name] = value
        elif pass_all or not defaults.get(name):
            values[name] = variables.get(name, value)
    return nested_call(child, values, pass_all=pass_all)


def workflow_call(child: Definition, values: Mapping[str, str], *, pass_all: bool) -> Call:
    """A workflow gets only the names that it declares."""
    declared = {parameter.name for parameter in child.properties.parameters}
    return nested_call(child, {name: value for name, value in values.items() if name in declared}, pass_all=pass_all)
