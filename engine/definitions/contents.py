"""The texts of a file, of the files that it calls and of metadata.

It reads the XML and JSON alone, so it also serves for types that only Apache Hop knows, and it runs nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from engine.definitions.node import Node, from_json
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.project import Project
from engine.definitions.variables import Variables, names_in
from engine.errors import HopError
from engine.locations import Location, locate

CURRENT_FOLDER = "Internal.Entry.Current.Folder"
OWN_FOLDER = (CURRENT_FOLDER, "Internal.Pipeline.Filename.Directory", "Internal.Workflow.Filename.Folder")

# The tag that names the called file, by plugin id in lower case.
CALLING_TAGS = {
    **dict.fromkeys(("pipeline", "workflow", "repeat", "pipelineexecutor", "workflowexecutor"), "filename"),
    **dict.fromkeys(("simplemapping", "mapping", "multimapping", "metainject"), "filename"),
    "kafkaconsumer": "pipelinepath",
}
_CALLS_OF_METADATA = re.compile(r"variable-resolver/.*/filename|.*/pipeline_?filename")
_COMMANDS = ("shell/script", "ssh/command")
_COMMAND_FIELDS = ("execprocess/processfield", "ssh/commandfieldname")

# Parameters, variables and Get variables' fields are all set by a group of such tags.
_NAMING_TAGS = ("variable_name", "name", "variable")
_VALUE_TAGS = ("value", "variable_value", "variable", "input", "default_value")
_FIELD_TAGS = ("field", "field_name", "stream_name")

_MOST_READINGS = 100


class Entry(NamedTuple):
    # Such as "the action 'Load' of 'nightly'".
    where: str
    # The plugin id or the metadata key, and then the tags, in lower case: "shell/script".
    path: str
    text: str
    # That of its file, as a URI. Metadata has None.
    folder: str | None

    @property
    def tag(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_call(self) -> bool:
        if self.folder is None:
            return bool(_CALLS_OF_METADATA.fullmatch(self.path))
        kind, _, tags = self.path.partition("/")
        return CALLING_TAGS.get(kind) == tags

    @property
    def command(self) -> str:
        """The command that it gives to a shell or a program, if any. A field stands as a variable of its name."""
        return self.text if self.path in _COMMANDS else _reference(self.text) if self.path in _COMMAND_FIELDS else ""


class Contents:
    def __init__(self, project: Project, variables: Variables) -> None:
        self.project, self.variables = project, Variables(variables)
        self.entries: list[Entry] = []
        # What may be given to each variable or field while the run goes on, as it is written.
        self.assigned: dict[str, list[str]] = defaultdict(list)
        self.files: set[str] = set()

    def add_file(self, definition: Definition) -> None:
        """With all that it is known to call."""
        self._take(definition)
        self.follow_calls()

    def add_metadata(self, key: str, name: str, document: dict[str, object]) -> None:
        self._walk(from_json(document), f"the {key} '{name}'", key, None)

    def follow_calls(self) -> None:
        known = -1
        # A called file may set the variable that another call needs.
        while known < len(self.files):
            known = len(self.files)
            for file in [file for entry in self.entries if entry.is_call for file in self.files_named(entry)]:
                if file.uri not in self.files:
                    with suppress(HopError):  # The run says so, if it gets there.
                        self._take(parse_definition(self.project.source.read(file), file.uri))

    def files_named(self, entry: Entry) -> Iterator[Location]:
        """Those on this machine."""
        for name in self.readings(entry):
            with suppress(HopError, ValueError):
                if (file := self.project.locate(name)).local_path and self.project.source.exists(file):
                    yield file

    def values_of(self, name: str) -> list[str]:
        """All that the variable is known to hold at some time, unresolved."""
        return list(dict.fromkeys(filter(None, [self.variables.get(name), *self.assigned.get(name, ())])))

    def readings(self, entry: Entry) -> list[str]:
        """What its text may resolve to. A variable of which no value is known stays as it is written."""
        text = entry.text
        for name in OWN_FOLDER if entry.folder else ():
            text = _replaced(text, name, entry.folder or "")
        return list(islice(self._readings(text.strip(), frozenset()), _MOST_READINGS))

    def _readings(self, text: str, done: frozenset[str]) -> Iterator[str]:
        name = next((name for name in names_in(text) if name not in done and self.values_of(name)), None)
        if name is None:
            yield text
            return
        for value in self.values_of(name):
            yield from self._readings(_replaced(text, name, value), done | {name})

    def _take(self, definition: Definition) -> None:
        self.files.add(definition.uri)
        for parameter in definition.properties.parameters:
            self.assigned[parameter.name].append(parameter.default)
        folder = locate(definition.uri).parent.uri if definition.uri else ""
        is_pipeline = isinstance(definition, PipelineDefinition)
        for step in definition.steps:
            where = f"the {'transform' if is_pipeline else 'action'} '{step.name}' of '{definition.name}'"
            first = len(self.entries)
            self._walk(step.source, where, step.type.lower(), folder)
            for entry in self.entries[first:]:
                if entry.path == "shell/filename":
                    self._take_script(entry)

    def _take_script(self, entry: Entry) -> None:
        for file in self.files_named(entry):
            with suppress(HopError, UnicodeError):  # It may be a program of any kind.
                self.entries.append(entry._replace(path="shell/file", text=self.project.source.read(file).decode()))

    def _walk(self, node: Node, where: str, path: str, folder: str | None) -> None:
        is_top = "/" not in path
        texts = {child.name.lower(): child.text for child in node.children if child.text.strip()}
        if not is_top and (naming := next((tag for tag in _NAMING_TAGS if tag in texts), None)):
            self.assigned[texts[naming]] += [texts[tag] for tag in _VALUE_TAGS if tag in texts and tag != naming]
            self.assigned[texts[naming]] += [_reference(texts[tag]) for tag in _FIELD_TAGS if tag in texts]
        for child in node.children:
            tag = child.name.lower()
            if child.children:
                self._walk(child, where, f"{path}/{tag}", folder)
            elif child.text.strip() and tag != "description" and not (is_top and tag in ("name", "type")):
                self.entries.append(Entry(where, f"{path}/{tag}", child.text, folder))


def _reference(name: str) -> str:
    return f"${{{name}}}"


def _replaced(text: str, name: str, value: str) -> str:
    return text.replace(_reference(name), value).replace(f"%%{name}%%", value)
