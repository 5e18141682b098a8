"""Get fields: the rows for a list in a step's form. It reads files and asks databases, so it is no pure function."""

import dataclasses
from contextlib import suppress
from typing import Any

from engine.analysis.doubt import Stream
from engine.analysis.streams import Describer, describe_file
from engine.analysis.variables import variables_at_start
from engine.analysis.watched import Watched
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import COLUMN, FIELD, new_options
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.editing.form_values import Option, editable_options, item_kind, values_of
from engine.editing.forms import field_option
from engine.editing.graph import step_named
from engine.errors import HopError, describe
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of, options_of
from engine.values.field import Field, Layout


def suggested_rows(definition: Definition, context: RunContext, name: str, path: str) -> dict[str, Any]:
    """The `rows` as a form has them, and the `key` that tells them apart. `path` is such as `file.fields`."""
    step, role = step_named(definition, name), role_in(definition)
    declared = options_of(role, step)
    option, row = _list_at(type(declared), path)
    suggest = option.metadata.get("suggest")
    streams, failure = _streams_into(definition, context, step.name)
    variables = variables_at_start(context.variables, definition)
    given = Watched(step.name, Describer(context), variables, streams)
    # So that it sets its info streams apart from the main one.
    with suppress(HopError):
        class_of(role, step.type).describe(declared, given)
    given.asks_databases = True
    if suggest:
        found = list(suggest(declared, given))
    else:
        found = list(_incoming(declared, given, _sort_offered(option, row), failure))
    rows = [_as_row(row, each) if isinstance(each, Field) else values_of(each) for each in found]
    return {"rows": rows, "key": _naming_options(row)[0]}


def _list_at(cls: Any, path: str) -> tuple[Option, Any]:
    name, _, rest = path.partition(".")
    for option, kind in editable_options(cls) if dataclasses.is_dataclass(cls) else ():  # type: ignore[arg-type]
        if option.name == name and rest:
            return _list_at(kind, rest)
        if option.name == name and (row := item_kind(kind)):
            return option, row
    raise HopError(f"The step has no list '{path}'")


def _streams_into(definition: Definition, context: RunContext, name: str) -> tuple[dict[str, Stream], str]:
    """With why they may be unknown. Only the databases before the step are asked, and only if that tells more."""
    if not isinstance(definition, PipelineDefinition):
        return {}, ""
    links = [(source.name, target.name) for source, target in definition.links()]
    before: set[str] = set()
    while more := {source for source, target in links if target in {name, *before}} - {name, *before}:
        before |= more
    upstream = dataclasses.replace(definition, transforms=[each for each in definition.steps if each.name in before])
    # The step stands there without a type, so that those before it run, and it asks nothing itself.
    upstream.transforms.append(dataclasses.replace(step_named(definition, name), type="", options=None))  # type: ignore[arg-type]
    for asks_databases in (False, True):
        steps = describe_file(upstream, context, asks_databases=asks_databases).steps
        streams = steps[name].inputs if name in steps else {}
        if all(each.has_names and each.has_types for each in streams.values()):
            break
    failed = (f"'{each}': {describe(told.failure)}" for each, told in steps.items() if each != name and told.failure)
    return streams, next(failed, "")


def _sort_offered(option: Option, row: Any) -> str:
    if dataclasses.is_dataclass(row):
        option = next((each for each in dataclasses.fields(row) if each.name == field_option(row)), option)  # type: ignore[arg-type]
    return str(option.metadata.get("offers", ""))


def _incoming(declared: Any, given: Watched, sort: str, failure: str) -> Layout:
    if source_option := sort.removeprefix(FIELD).removeprefix(":"):
        if not (source := getattr(declared, source_option, "")):
            raise HopError("Choose the transform that these fields come from first")
        streams = [each for name, each in given.streams.items() if name.lower() == source.lower()]
    else:
        streams = list(given.main_streams.values())
    if not streams:
        raise HopError("No hop brings fields here yet. Draw one from the transform before this one")
    if not (streams[0].layout or streams[0].has_names):
        raise HopError(f"The incoming fields are not known before a run. {failure}".strip())
    return streams[0].layout


def _naming_options(row: Any) -> list[str]:
    """Those of a row that get the field's name."""
    if not dataclasses.is_dataclass(row):
        return ["value"]
    columns = [each.name for each in dataclasses.fields(row) if each.metadata.get("offers") == COLUMN]
    return list(filter(None, [field_option(row), *columns])) or [dataclasses.fields(row)[0].name]  # type: ignore[arg-type]


def _as_row(row: Any, field: Field) -> dict[str, Any]:
    if not dataclasses.is_dataclass(row):
        return {"value": field.name}
    made: Any = new_options(row)  # type: ignore[arg-type]
    for name in _naming_options(row):
        setattr(made, name, field.name)
    if isinstance(made, FieldOptions):
        # No length, to which a writer would pad its values.
        made.type, made.format, made.decimal, made.group = field.type, field.mask or "", field.decimal, field.group
    elif isinstance(getattr(made, "type", None), type(field.type)):
        made.type = field.type
    return values_of(made)
