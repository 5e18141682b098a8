"""What the inspector tells of one file's steps. Only here, in its process, are all of the project's secrets known."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from engine.analysis.calls import calls_of
from engine.analysis.described import DescribedStep
from engine.analysis.doubt import Stream
from engine.analysis.settings import Limits, settings_of
from engine.analysis.streams import describe_file
from engine.analysis.variables import variables_at_start
from engine.connectors.databases.settings import METADATA_KEY as CONNECTION
from engine.definitions.document import Step
from engine.definitions.options import references
from engine.definitions.parsing import Definition
from engine.definitions.secrets import secrets_in
from engine.errors import HopError, describe
from engine.locations import Location
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType
from jobs import limits
from jobs.process.storable import storable

Facts = dict[str, Any]

_SHOWN_AT_MOST = Limits(items=limits.SHOWN_ROWS, characters=limits.SHOWN_CHARACTERS)


class Teller:
    def __init__(self, definition: Definition, context: RunContext, mask: Mask) -> None:
        self._definition, self._context, self._mask = definition, context, mask
        self._shown = mask.written
        self._role = role_in(definition)
        self._steps = definition.steps
        # Its parameters' defaults may bring more.
        variables = variables_at_start(context.variables, definition)
        mask.add(secrets_in(variables, variables))

    def settings(self) -> Facts:
        return {"steps": [{"name": step.name, "settings": self._settings_of(step)} for step in self._steps]}

    def everything(self, *, asks_databases: bool) -> Facts:
        described = describe_file(self._definition, self._context, asks_databases=asks_databases).steps
        running = {step.name for step in self._definition.steps_that_run()}
        calls = dict.fromkeys(calls_of(self._definition, self._context))
        return {
            "name": self._shown(self._definition.name),
            "description": self._shown(self._definition.properties.description),
            "parameters": [
                {"name": each.name, "default": self._shown(each.default), "description": self._shown(each.description)}
                for each in self._definition.properties.parameters
            ],
            "notes": [self._shown(note.text) for note in self._definition.notes],
            "steps": [
                {
                    **self._as_saved(step),
                    **self._flow(described.get(step.name), asks_databases=asks_databases),
                    "runs": step.name in running,
                    "calls": [self._path_of(called) for caller, called in calls if caller == step.name],
                }
                for step in self._steps
            ],
        }

    def _as_saved(self, step: Step) -> Facts:
        return {
            "name": step.name,
            "type": step.type,
            "title": self._title_of(step),
            "description": self._shown(step.description),
            # First, as it reads the options that the rest looks at.
            "settings": self._settings_of(step),
            "has_options": step.options is not None,
            "uses_database": bool(step.options) and any(kind == CONNECTION for kind, *_ in references(step.options)),
        }

    def _title_of(self, step: Step) -> str:
        with suppress(HopError):
            return class_of(self._role, step.type).title
        return step.type

    def _settings_of(self, step: Step) -> list[Facts]:
        return [asdict(each) for each in settings_of(self._role, step, self._mask, _SHOWN_AT_MOST)]

    def _flow(self, step: DescribedStep | None, *, asks_databases: bool) -> Facts:
        if step is None:
            return {"inputs": [], "outputs": [], "reads": [], "writes": [], "failure": ""}
        # A step that has answered in spite of a failure mostly lacked only its input's fields.
        failure = step.failure if asks_databases or not step.has_answered else None
        return {
            "inputs": [self._stream(source, stream) for source, stream in step.inputs.items()],
            "outputs": [self._stream(name, stream) for name, stream in self._outputs_of(step).items()],
            "reads": [self._dataset(each) for each in dict.fromkeys(step.description.reads)],
            "writes": [self._dataset(each) for each in dict.fromkeys(each.dataset for each in step.description.writes)],
            "failure": storable(self._shown(describe(failure))) if failure else "",
        }

    def _outputs_of(self, step: DescribedStep) -> dict[str, Stream]:
        own = {each.name: step.targets[each.name.lower()] for each in self._steps if each.name.lower() in step.targets}
        return {"": step.output, **own}

    def _stream(self, step: str, stream: Stream) -> Facts:
        return {"step": step, "fields": [self._field(each) for each in stream.layout], "is_whole": stream.has_names}

    def _field(self, field: Field) -> Facts:
        return {
            "name": self._mask(field.name),
            "type": None if field.type is HopType.NONE else field.type.value,
            "length": field.length,
            "precision": field.precision,
            "mask": self._mask(field.mask or ""),
        }

    def _path_of(self, file: Location) -> str:
        return self._shown(self._context.project.dataset_at(str(file)).name)

    def _dataset(self, dataset: Dataset) -> Facts:
        return {"kind": dataset.kind, "name": self._shown(str(dataset))}
