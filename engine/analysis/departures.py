"""Where our results differ from Hop's: which departures touch a file, and the manual's page of them all.

`python -m engine.analysis.departures > docs/departures.md` writes the page.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from engine.analysis.variables import variables_at_start
from engine.connectors.databases.settings import METADATA_KEY as CONNECTION
from engine.connectors.databases.settings import load_settings
from engine.definitions.document import Step
from engine.definitions.options import references
from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.runtime.registry import options_of

_INTRODUCTION = """\
# Departures from Hop

Your files give the results of Apache Hop 2.19, oddities of formatting included. Hop Control departs from them only
where Hop loses or corrupts data without a word, crashes, leaks between runs, reports a failure as a success, or
contradicts its own manual. Hop's side was seen on a running Hop, read from its source, or follows from what its
libraries and drivers document.

Read the first section, and let [`check`](commands.md#check) pick from the rest those that touch your files:

```sh
hopcontrol check examples/pipelines/orders.hpl --departures
```

It leaves out those under *Any run* and those of the servlets, which belong to no step. This page is generated from
`engine/analysis/departures.yaml`."""

# A connection of this type may lead to any database.
_ANY_DATABASE = "GENERIC"


@dataclass(frozen=True)
class Departure:
    where: str
    hop: str
    ours: str
    transforms: Sequence[str] = ()
    actions: Sequence[str] = ()
    options: Sequence[str] = ()
    databases: Sequence[str] = ()


@dataclass(frozen=True)
class _StepFacts:
    name: str
    role: str
    plugin_id: str
    option_kinds: set[str]
    database_types: set[str]

    def is_touched_by(self, departure: Departure) -> bool:
        if departure.databases and self.database_types.isdisjoint([*departure.databases, _ANY_DATABASE]):
            return False
        plugin_ids = departure.transforms if self.role == "transform" else departure.actions
        return self.plugin_id in map(str.lower, plugin_ids) or not self.option_kinds.isdisjoint(departure.options)


@cache
def departures_by_subject() -> dict[str, list[Departure]]:
    subjects = yaml.safe_load(files("engine.analysis").joinpath("departures.yaml").read_bytes())
    return {subject: [Departure(**each) for each in listed] for subject, listed in subjects.items()}


def departures_in(definition: Definition, context: RunContext) -> Iterator[tuple[Departure, list[str]]]:
    """Each that touches a step which runs, with those steps' names. The ones that most projects meet come first."""
    variables = variables_at_start(context.variables, definition)
    steps = [_facts_of(step, role_in(definition), context, variables) for step in definition.steps_that_run()]
    for departures in departures_by_subject().values():
        for departure in departures:
            if names := [step.name for step in steps if step.is_touched_by(departure)]:
                yield departure, names


def _facts_of(step: Step, role: str, context: RunContext, variables: Variables) -> _StepFacts:
    try:
        referred = [(kind, text) for kind, text, _ in references(options_of(role, step))]
    except HopError:
        # The check itself says why the step cannot run.
        referred = []
    databases = {_database_type(text, context, variables) for kind, text in referred if kind == CONNECTION}
    return _StepFacts(step.name, role, step.type.lower(), {kind for kind, _ in referred}, databases)


def _database_type(connection: str, context: RunContext, variables: Variables) -> str:
    try:
        return load_settings(connection, context.project, variables).type.upper()
    except HopError:
        return _ANY_DATABASE


def page() -> str:
    (first_subject, most_met), *others = departures_by_subject().items()
    lines = [_INTRODUCTION, f"\n## {first_subject}"]
    lines += (f"\n### {each.where}\n\n- **In Hop:** {each.hop}\n- **Here:** {each.ours}" for each in most_met)
    for subject, departures in others:
        lines.append(f"\n## {subject}\n\n| Where | In Hop | Here |\n|---|---|---|")
        lines += (f"| {each.where} | {each.hop} | {each.ours} |" for each in departures)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
