"""Builds pipelines and workflows as the XML that Hop saves, and runs them.

Options are keyword arguments named after Hop's tags. A dict nests, a list repeats its tag, and a bool is Y or N:

    transform("Sort", "SortRows", fields={"field": [{"name": "a", "ascending": True}]})
"""

import json
import tempfile
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import escape

from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.runtime.context import RunContext
from engine.runtime.launch import create_execution, user_call
from engine.runtime.log import LogLevel
from engine.runtime.sniffing import rows_as_text
from engine.values.batch import Batch


def xml(name, value):
    if isinstance(value, list):
        return "".join(xml(name, item) for item in value)
    if isinstance(value, dict):
        return f"<{name}>{''.join(xml(*item) for item in value.items())}</{name}>"
    if isinstance(value, bool):
        value = "Y" if value else "N"
    return f"<{name}>{escape('' if value is None else str(value), {chr(13): '&#13;'})}</{name}>"


def transform(name, type, /, **options):
    return {"name": name, "type": type, **options}


action = transform
START = action("Start", "SPECIAL")


def dummy(name, **options):
    return transform(name, "Dummy", **options)


OUT = dummy("Out")
FROM_RESULT, TO_RESULT = transform("From", "RowsFromResult"), transform("To", "RowsToResult")


def grid(name, fields, rows):
    """A Data grid. A field is "name", "name:Type", "name:Type:mask" or a dict of tags."""
    declared = [
        each
        if isinstance(each, dict)
        else {"type": "String", **dict(zip(("name", "type", "format"), each.split(":", 2), strict=False))}
        for each in fields
    ]
    declared = [{"length": -1, "precision": -1, **each} for each in declared]
    return transform(name, "DataGrid", fields={"field": declared}, data={"line": [{"item": list(row)} for row in rows]})


def pipeline(*transforms, hops=None, errors=(), parameters=None, **info):
    """Without `hops`, one chain. A hop is (from, to) or (from, to, enabled); `errors` holds (from, to) or tags."""
    hops = pairwise(each["name"] for each in transforms) if hops is None else hops
    handling = [
        each if isinstance(each, dict) else {"source_transform": each[0], "target_transform": each[1]}
        for each in errors
    ]
    return xml(
        "pipeline",
        {
            "info": {"name": "test", "parameters": _parameters(parameters), **info},
            "order": {"hop": [{"from": hop[0], "to": hop[1], "enabled": (*hop, True)[2]} for hop in hops]},
            "transform": [each | {"distribute": each.get("distribute", True)} for each in transforms],
            "transform_error_handling": {"error": [{"is_enabled": True, **each} for each in handling]},
        },
    )


def workflow(*actions, hops=None, parameters=None, **tags):
    """Without `hops`, one chain of success hops. A hop is (from, to, "success" | "failure" | "always")."""
    if hops is None:
        hops = [
            (a["name"], b["name"], "always" if a["type"] in ("SPECIAL", "DUMMY") else "success")
            for a, b in pairwise(actions)
        ]
    links = [
        {"from": a, "to": b, "enabled": True, "evaluation": when != "failure", "unconditional": when == "always"}
        for a, b, when in hops
    ]
    body = {"actions": {"action": list(actions)}, "hops": {"hop": links}}
    return xml("workflow", {"name": "test", "parameters": _parameters(parameters), **body, **tags})


def _parameters(defaults):
    return {"parameter": [{"name": name, "default_value": value} for name, value in (defaults or {}).items()]}


@dataclass
class Run:
    execution: object
    lines: list = field(default_factory=list)
    written: dict = field(default_factory=dict)

    @property
    def result(self):
        return self.execution.result

    @property
    def log(self):
        return "\n".join(map(str, self.lines))

    @property
    def said(self):
        return [line.message for line in self.lines if line.subject == "said"]

    @property
    def result_rows(self):
        return [row for batch in self.result.rows for row in batch.rows()]

    @property
    def visited(self):
        return [visit.name for visit in self.execution.trail]

    def copy(self, name, number=0):
        return self.execution.copies_of(name)[number]

    def batch(self, name):
        """What a transform wrote, which may be no rows."""
        batches = self.written[name]
        return Batch.concat(batches) if batches else Batch.nulls(self.copy(name).output_layout, 0)

    def names(self, name):
        return self.batch(name).layout.names

    def rows(self, name):
        return self.batch(name).rows()

    def text(self, name):
        """The rows as each field's mask shows them."""
        return rows_as_text(self.batch(name))


def prepare(definition, *, home=None, parameters=None, properties=None, level="Basic", run_configuration=""):
    """`definition` is XML, or the path of a file. The run is not started."""
    home = home or (
        definition.parent if isinstance(definition, Path) else Path(tempfile.gettempdir(), "no-hop-project")
    )
    context = RunContext(load_project(project_at(home), system_properties=properties), LogLevel(level))
    if isinstance(definition, Path):
        parsed = context.load(context.project.locate(str(definition)))
    else:
        parsed = parse_definition(definition.encode())
    outcome = Run(create_execution(parsed, context, user_call(parsed, context, parameters or {}, run_configuration)))
    context.log.listeners.append(outcome.lines.append)
    for copy in getattr(outcome.execution, "copies", ()):
        copy.write_listeners.append(outcome.written.setdefault(copy.step.name, []).append)
    return outcome


def with_row_set(definition, home, size):
    """Prepared under a run configuration with this row set size."""
    save_metadata(home, "pipeline-run-configuration", "set", engineRunConfiguration={"Local": {"rowset_size": size}})
    return prepare(definition, home=home, run_configuration="set")


def run(definition, *, succeeds=True, **settings):
    """Runs to the end, and checks that it succeeded, or with `succeeds=False` that it failed."""
    outcome = prepare(definition, **settings)
    assert outcome.execution.run().success is succeeds, outcome.log
    return outcome


def wait_until(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.005)


def save(folder, name, definition):
    """Writes a definition under its file's name, and returns how an option of the project refers to it."""
    (folder / name).write_text(definition.replace("<name>test</name>", f"<name>{Path(name).stem}</name>", 1))
    return f"${{PROJECT_HOME}}/{name}"


def save_metadata(home, key, name, /, **members):
    folder = home / "metadata" / key
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps({"name": name, **members}))


def numbers(count, name="Numbers", **options):
    """The two transforms that give the field `n`, from 1 to `count`. The second one has the name and the options."""
    return (
        transform(f"{name} rows", "RowGenerator", limit=count),
        transform(name, "Sequence", valuename="n", use_counter=True, **options),
    )


def variables(*names, name="Variables"):
    """A Get variables with one text field for each variable."""
    fields = [{"name": each, "variable": f"${{{each}}}", "type": "String"} for each in names]
    return transform(name, "GetVariable", fields={"field": fields})


def say(message, name=None, **options):
    """A Write to log action, whose lines `Run.said` collects."""
    return action(name or message, "WRITE_TO_LOG", logsubject="said", logmessage=message, **options)


def assign(scope="CURRENT_WORKFLOW", /, **values):
    """A Set variables action."""
    fields = [{"variable_name": k, "variable_value": v, "variable_type": scope} for k, v in values.items()]
    return action(f"Set {', '.join(values)}", "SET_VARIABLES", replacevars=True, fields={"field": fields})
