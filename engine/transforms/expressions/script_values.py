import json
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import count
from typing import Any

from engine.definitions.options import options, tag
from engine.errors import HopError, RowError, UnsupportedError
from engine.expressions.javascript import source
from engine.expressions.javascript.doubts import doubts_about_fields
from engine.expressions.javascript.names import free_names
from engine.expressions.javascript.refusals import TRANSFORM_OBJECTS, refusals
from engine.expressions.javascript.run_services import RunServices
from engine.expressions.javascript.v8 import V8
from engine.expressions.javascript.wire import decode_column, encode_columns
from engine.runtime.description import Description, Given
from engine.runtime.execution import Stopped
from engine.runtime.transform import BatchTransform
from engine.transforms.expressions.computed_field import fields_mentioned, has_variables
from engine.values.batch import Batch
from engine.values.convert import retyped
from engine.values.field import Field, Layout, OpenLayout
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS
from engine.values.types import HopType

_ABORT_PIPELINE = -1
_ERROR_PIPELINE = -2
# How much text goes into V8 at once, or comes out of it. On its way it is copied several times.
_MOST_UNITS = BATCH_BYTES // 4
# The names and Rhino's numbers of the language versions that mean the same in V8.
_LANGUAGE_VERSIONS = ("", "ES6", "ECMASCRIPT", "200", "250")


class Role(Enum):
    # Runs only when another script loads it.
    LIBRARY = "-1"
    EACH_ROW = "0"
    START = "1"
    END = "2"


@options
class Script:
    role: Role = tag("jsScript_type", default=Role.EACH_ROW, label="Script type")
    name: str = tag("jsScript_name", default="", label="Script name")
    text: str = tag("jsScript_script", default="", label="Script", language="javascript")

    shown_as = "cards"


@options
class ScriptField:
    variable: str = tag("name", default="", label="Fieldname")
    rename: str = tag(default="", label="Rename to")
    type: HopType = tag(default=HopType.NONE, new=HopType.STRING)
    length: int = -1
    precision: int = -1
    replace: bool = tag(default=False, label="Replace value")

    shown_first = ("variable", "rename", "type", "replace")

    def replaced_in(self, layout: Layout) -> int:
        return layout.position(self.variable if self.variable in layout else self.rename or self.variable)

    def field_in(self, layout: Layout) -> Field:
        new = Field(self.rename or self.variable, self.type)
        field = retyped(layout[self.replaced_in(layout)], self.type) if self.replace else new
        return field.but(length=self.length, precision=self.precision)


@options
class ScriptValuesOptions:
    scripts: list[Script] = tag("jsScripts/jsScript", factory=list, new=[Script(name="Script 1")])
    fields: list[ScriptField] = tag("fields/field", factory=list)
    language_version: str = tag("languageVersion", default="", label="ECMAScript level")

    shown_first = ("scripts", "fields")

    @property
    def code(self) -> str:
        return "\n;".join(script.text for script in self.scripts)

    @property
    def uses_whole_rows(self) -> bool:
        return any(source.uses_whole_rows(script.text) for script in self.scripts)

    def positions_in(self, layout: Layout) -> list[int]:
        """Where each of the script's fields stands in the output."""
        replaced = [each.replaced_in(layout) if each.replace else None for each in self.fields]
        added = count(len(layout))
        return [next(added) if position is None else position for position in replaced]

    def script(self, role: Role) -> Script:
        return next((script for script in reversed(self.scripts) if script.role is role), Script())


class ScriptValues(BatchTransform[ScriptValuesOptions]):
    title = "JavaScript"
    category = "Scripting"
    supports_error_hop = True

    _engine: V8 | None = None

    @classmethod
    def describe(cls, options: ScriptValuesOptions, given: Given) -> Description:
        layout = given.input
        assumed = [layout[name] for name in free_names(options.code)] if isinstance(layout, OpenLayout) else []
        positions = options.positions_in(layout)
        used = [*dict.fromkeys((*assumed, *fields_mentioned(options.code, layout)))]
        whole_rows = options.uses_whole_rows
        fields = dict(enumerate(field.but(read_as=None) if whole_rows else field for field in layout))
        for position, declared in zip(positions, options.fields, strict=True):
            fields[position] = declared.field_in(layout).made_from(*used)
        return Description(layout.like(fields.values()), uses=() if options.fields else used)

    @classmethod
    def refusals(cls, options: ScriptValuesOptions) -> Iterable[str]:
        yield from refusals(options.code, TRANSFORM_OBJECTS)
        if not has_variables(options.language_version):
            yield from _version_refusals(options.language_version)

    @classmethod
    def doubts(cls, options: ScriptValuesOptions) -> Iterable[str]:
        return doubts_about_fields(options.code)

    def open(self) -> None:
        for refusal in _version_refusals(self.resolve(self.options.language_version)):
            raise UnsupportedError(f"Only Apache Hop can run {refusal}")
        if not any(script.role is Role.EACH_ROW for script in self.options.scripts):
            raise HopError("No script is marked as the transform script")
        self._whole_rows = self.options.uses_whole_rows

    def prepare(self, layout: Layout) -> None:
        self._positions = self.options.positions_in(layout)
        # As in Hop, a field is a variable only if its name occurs somewhere in the transform script.
        text = self.options.script(Role.EACH_ROW).text
        self._used = [position for position, name in enumerate(layout.names) if name in text]

    def process(self, batch: Batch) -> None:
        if not len(batch):
            self.emit(Batch.nulls(self.outgoing, 0))
            return
        positions = range(len(batch.layout)) if self._whole_rows else self._used
        rows = max(len(batch) * _MOST_UNITS // max(batch.select(positions).size, 1), 1)
        for piece in batch.pieces(rows):
            self._run_on(piece, positions)

    def _run_on(self, batch: Batch, positions: Sequence[int]) -> None:
        columns = encode_columns(batch, positions)
        self._batch = batch
        engine = self._engine or self._start(batch.layout)
        engine.call("beginBatch", f"{columns},{len(batch)}")
        while True:
            engine.run(self._loop)
            output = engine.call("collect")
            self._pass_on(output)
            if not output["isPaused"]:
                break
        if output["status"] == _ERROR_PIPELINE:
            raise HopError("The script set pipeline_Status to ERROR_PIPELINE")
        if output["status"] == _ABORT_PIPELINE:
            self.pipeline.end_early()
            raise Stopped

    def finish(self) -> None:
        if self._engine:
            self._pass_on(self._engine.call("finish"))

    def close(self) -> None:
        if self._engine:
            self._engine.close()

    def _start(self, layout: Layout) -> V8:
        for declared in self.options.fields:
            if not declared.variable or declared.type is HopType.NONE:
                raise HopError(f"The script's field '{declared.variable}' needs both a name and a type")
        run = RunServices(self)
        tabs = {script.name: script.text for script in self.options.scripts}
        services = {**run.table(), "emit": self._pass_on, "scriptTab": lambda name: source.for_v8(tabs.get(name, ""))}
        self._engine = V8(self.execution, services, "functions", "transform")
        code = self.options.code
        plan = {
            "input": run.fields.describe(layout),
            "output": run.fields.describe(self.outgoing),
            "used": [{"position": n, "boxed": source.needs_box(code, layout[n].name)} for n in self._used],
            "results": [
                {"variable": declared.variable, "position": position}
                for declared, position in zip(self.options.fields, self._positions, strict=True)
            ],
            "wholeRows": self._whole_rows,
            "hasErrorHop": self.has_error_hop,
            "mostRows": BATCH_ROWS,
            "mostUnits": _MOST_UNITS,
            "copy": self.copy.number,
        }
        for key, role in (("start", Role.START), ("each", Role.EACH_ROW), ("end", Role.END)):
            script = self.options.script(role)
            respell = source.for_loop_body if role is Role.EACH_ROW else source.for_v8
            plan[key] = {"name": script.name or "The script", "source": respell(script.text)}
        self._loop: str = self._engine.call("prepare", json.dumps(plan))
        return self._engine

    def _pass_on(self, output: dict[str, Any]) -> None:
        columns, sources = output["columns"], output["sources"]
        if self._whole_rows:
            rows = Batch.from_columns(self.outgoing, [*map(decode_column, columns, self.outgoing)], len(sources))
        else:
            kept = self._batch if sources is None else self._batch.take(sources)
            merged = dict(enumerate(kept.frame.get_columns()))
            merged |= {
                n: decode_column(values, self.outgoing[n]) for n, values in zip(self._positions, columns, strict=True)
            }
            rows = Batch.from_columns(self.outgoing, list(merged.values()), len(kept))
        self.emit(rows)
        errors = {int(position): RowError(text, code="SCR-001") for position, text in output["errors"].items()}
        self.reject(self._batch, errors)


def _version_refusals(version: str) -> Iterable[str]:
    if version.strip().upper() not in _LANGUAGE_VERSIONS:
        yield f"the language version '{version}'"
