"""Finds the plug-ins that a step would use, were their names not Hop Control's own."""

from collections.abc import Iterator
from contextlib import suppress

from engine.connectors.databases.kinds import DATABASES
from engine.connectors.databases.settings import METADATA_KEY as CONNECTION
from engine.connectors.databases.settings import load_settings
from engine.definitions.document import Step
from engine.definitions.options import DEFINITION, INPUT, PATH, references
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import LOCATIONS, scheme_of
from engine.runtime.plugin_ids import STEP_TYPES
from engine.type_registry import installed_plug_ins


def passed_over_by(step: Step, role: str, project: Project, variables: Variables) -> Iterator[str]:
    if not installed_plug_ins():
        return
    yield from STEP_TYPES[role].passed_over(step.type)
    for kind, text, _ in references(step.options) if step.options else ():
        # What is wrong with the reference itself is said elsewhere.
        with suppress(HopError):
            if kind in (PATH, INPUT, DEFINITION):
                yield from LOCATIONS.passed_over(scheme_of(variables.resolve(text)))
            elif kind == CONNECTION:
                yield from DATABASES.passed_over(load_settings(text, project, variables).type)
