"""What a nested pipeline gets from the transform or action that runs it."""

from collections.abc import Mapping

from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.runtime.execution import Call


def pipeline_call(child: Definition, inherited: Variables, listed: Mapping[str, str], *, pass_all: bool) -> Call:
    """A listed name that the child does not declare becomes a variable, and a blank one keeps the caller's value."""
    declared = {parameter.name for parameter in child.properties.parameters}
    values = {name: inherited[name] for name in declared if pass_all and name in inherited}
    values |= {name: value if value.strip() else inherited.get(name, value) for name, value in listed.items()}
    return Call(
        parameters={name: value for name, value in values.items() if name in declared},
        variables={name: value for name, value in values.items() if name not in declared},
    )
