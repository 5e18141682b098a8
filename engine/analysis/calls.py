"""The pipelines and workflows that a file's options name. It describes no step, so it is quick."""

from collections.abc import Iterator
from contextlib import suppress

from engine.analysis.variables import has_variable, variables_at_start
from engine.definitions.options import DEFINITION, references
from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.runtime.registry import options_of


def calls_of(definition: Definition, context: RunContext) -> Iterator[tuple[str, Location]]:
    """Each after the name of its step. A name that only a run settles is left out."""
    variables = variables_at_start(context.variables, definition)
    for step in definition.steps_that_run():
        with suppress(HopError):
            for kind, text, _ in references(options_of(role_in(definition), step)):
                if kind == DEFINITION and not has_variable(name := variables.resolve(text)):
                    yield step.name, context.project.locate(name)
