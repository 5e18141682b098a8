"""A draft's unit tests and data sets. They are Hop's own files, which are drafts too until the pipeline is saved."""

import copy
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.db import transaction

from engine.definitions.node import parse_json
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.unit_tests.data_set import DataSet
from engine.runtime.unit_tests.data_set_writing import definition_of
from engine.runtime.unit_tests.unit_test import METADATA_KEY as TEST
from engine.runtime.unit_tests.unit_test import Attachment, TweakKind, UnitTest
from engine.values.field import Layout
from jobs.drafts.details import specify_draft
from jobs.drafts.editing import hold, store
from jobs.drafts.files import read_file
from jobs.drafts.opening import put_companion, read_companion
from jobs.drafts.running import pipeline_of
from jobs.errors import Refused
from jobs.models import Draft, Submission
from jobs.process.specification import open_project

Document = dict[str, Any]

DATA_SET = "dataset"
# What a test can do to a transform: each role's list in the test's file, and there the key of the transform's name.
_PLACES = {
    "input": ("input_data_sets", "transform_name"),
    "golden": ("golden_data_sets", "transform_name"),
    "bypass": ("trans_test_tweaks", "transformName"),
    "remove": ("trans_test_tweaks", "transformName"),
}
_TWEAKS = {"bypass": TweakKind.BYPASS, "remove": TweakKind.REMOVE}


class Entry(NamedTuple):
    step: str
    role: str
    is_gone: bool
    attachment: Attachment | None = None


class UnitTests:
    """The project's metadata, with the draft's unsaved files over it. Its methods may raise a HopError."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._project = draft, open_project(specify_draft(draft))
        self.metadata = self._project.metadata
        self._unsaved = {each.path: bytes(each.content) for each in draft.companions.all()}
        for key, document in self._unsaved_documents():
            self.metadata.add(key, document)

    def tests(self) -> dict[str, UnitTest]:
        """Those of this pipeline, by their names."""
        found = {}
        for name in self.metadata.names(TEST):
            with suppress(HopError):
                test = self.metadata.load(TEST, name, UnitTest)
                file = self._project.locate(test.pipeline_file(self._project.variables))
                if file.local_path == self._draft.project.home / self._draft.path:
                    found[name] = test
        return found

    def data_set_names(self) -> list[str]:
        return self.metadata.names(DATA_SET)

    def data_set(self, name: str) -> DataSet:
        return self.metadata.load(DATA_SET, name, DataSet)

    def submission(self, **trial: Any) -> Submission:
        """With all that a job could not read from the project yet."""
        metadata: dict[str, list[Document]] = {}
        for key, document in self._unsaved_documents():
            metadata.setdefault(key, []).append(document)
        rows = {}
        for name in self.data_set_names() if self._unsaved else ():
            with suppress(HopError, Refused):
                if (path := self._rows_path(name)) in self._unsaved:
                    rows[name] = self._unsaved[path].decode()
        return Submission(metadata=metadata, trial={**trial, "data_sets": rows})

    def entries(self, name: str) -> list[Entry]:
        """What a test does to which transform."""
        test, pipeline = self._test(name), pipeline_of(self._draft)
        found = [
            *((each.transform, "input", each) for each in test.inputs),
            *((each.transform, "golden", each) for each in test.golden),
            *(
                (each.transform, role, None)
                for each in test.tweaks
                for role, kind in _TWEAKS.items()
                if each.kind is kind
            ),
        ]
        return [Entry(step, role, not pipeline.transform(step), attachment) for step, role, attachment in found]

    def choices_for(self, test: str, step: str, role: str, data_set: str) -> dict[str, Any]:
        """For the form that puts a data set on a transform. A field goes to the one of its name, unless it is set."""
        if not (names := self.data_set_names()):
            raise Refused("The project has no data set yet. Choose Write rows to data set on a transform first")
        entries = self.entries(test) if (test := test or next(iter(self.tests()), "")) else []
        present = next(
            (each.attachment for each in entries if (each.step.lower(), each.role) == (step.lower(), role)), None
        )
        chosen = next(name for name in (data_set, present and present.data_set, names[0]) if name in names)
        columns = [each.name for each in self.data_set(chosen).fields]
        mapped, order = dict(zip(columns, columns, strict=True)), []
        if present and present.data_set == chosen:
            mapped, order = {each.data_set_field: each.transform_field for each in present.mappings}, present.order
        # The form sends the fields to sort by in the order of its rows.
        columns.sort(key=lambda name: order.index(name) if name in order else len(order))
        rows = [(name, mapped.get(name, ""), name in order) for name in columns]
        return {"test": test, "data_sets": names, "data_set": chosen, "columns": rows}

    def test_to_run(self, name: str) -> Submission:
        """Hop passes over a data set on a transform that is gone, and the test then proves nothing."""
        if gone := [each.step for each in self.entries(name) if each.is_gone and each.attachment]:
            raise Refused(f"The test has a data set on the transform '{gone[0]}', which is gone. Clear that first")
        return self.submission(test=name)

    def put_data_set(self, version: int, name: str, fields: Sequence[Document], rows: str) -> None:
        """In the place of one of that name, in any letter case."""
        known = {each.lower(): each for each in self.data_set_names()}
        name = known.get(name.lower(), name)
        document = definition_of(self.metadata, name, Layout(), folder="", filename="") | {"dataset_fields": fields}
        self.metadata.add(DATA_SET, document)
        path = self._rows_path(name)
        if name.lower() not in known and read_companion(self._draft, path):
            raise Refused(f"The project has a file {path} already. Choose another name", field="name")
        self._put(version, {path: rows.encode()} | self._file_of(DATA_SET, name, document))

    def add_test(self, version: int, name: str) -> None:
        if self.metadata.find(TEST, name) is not None:
            raise Refused(f"The project has a unit test named '{name}' already", field="name")
        self._put(version, self._file_of(TEST, name, self._new_test(name)))

    def attach(
        self, version: int, test: str, step: str, role: str, data_set: str, fields: Mapping[str, str], order: list[str]
    ) -> str:
        """`fields` has the transform's name for each field of the data set that is used."""
        known = [each.name for each in self.data_set(data_set).fields]
        if not fields or fields.keys() - set(known):
            raise Refused(f"Name the transform's field for at least one of: {', '.join(known)}")
        if unmapped := [name for name in order if name not in fields]:
            raise Refused(f"The rows cannot be sorted by '{unmapped[0]}', which has no field of the transform")
        entry = {
            "transform_name": step,
            "data_set_name": data_set,
            "field_mappings": [{"transform_field": own, "data_set_field": name} for name, own in fields.items()],
            "field_order": order,
        }
        return self._change_test(version, test, lambda document: _set_entry(document, role, step, entry))

    def tweak(self, version: int, test: str, step: str, role: str) -> str:
        entry = {"tweak": _TWEAKS[role].value, "transformName": step}
        return self._change_test(version, test, lambda document: _set_entry(document, role, step, entry))

    def clear(self, version: int, test: str, step: str, role: str) -> str:
        entries = self.entries(test) if (test := test or next(iter(self.tests()), "")) else []
        if not any((each.step.lower(), each.role) == (step.lower(), role) for each in entries):
            raise Refused(f"The unit test has no such setting on '{step}'")
        return self._change_test(version, test, lambda document: _set_entry(document, role, step, None))

    def rename_step(self, old: str, new: str) -> None:
        for name in self.tests():
            document = copy.deepcopy(self.metadata.require(TEST, name))
            for key, naming in _PLACES.values():
                for entry in document.get(key) or ():
                    if str(entry.get(naming)).lower() == old.lower():
                        entry[naming] = new
            if document != self.metadata.require(TEST, name):
                self._put(self._draft.version, self._file_of(TEST, name, document))

    def _test(self, name: str) -> UnitTest:
        if (test := self.tests().get(name)) is None:
            raise Refused(f"This pipeline has no unit test named '{name}'")
        return test

    def _change_test(self, version: int, name: str, change: Callable[[Document], None]) -> str:
        """Without a name, it takes the pipeline's first test, or makes one. Gives the name."""
        if name := name or next(iter(self.tests()), ""):
            self._test(name)
            document = dict(self.metadata.require(TEST, name))
        else:
            name = self._free_name()
            document = self._new_test(name)
        change(document)
        self._put(version, self._file_of(TEST, name, document))
        return name

    def _free_name(self) -> str:
        stem = f"{PurePosixPath(self._draft.path).stem} UNIT"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        return next(name for name in names if self.metadata.find(TEST, name) is None)

    def _new_test(self, name: str) -> Document:
        # Hop resolves no variable in a relative file name, but does in its base.
        place = {"basePath": "${PROJECT_HOME}", "pipeline_filename": f"./{self._draft.path}"}
        lists: Document = {key: [] for key in ("variableValues", "database_replacements")}
        lists |= {key: [] for key, _ in _PLACES.values()}
        return {"name": name, "test_type": "UNIT_TEST", **place, **lists}

    def _file_of(self, key: str, name: str, document: Document) -> dict[str, bytes]:
        """Its path and content. The project's version lends its line ends, and all its bytes if it says the same."""
        path = self._metadata_path(key, name)
        saved = read_file(self._draft.project, path)
        if saved and parse_json(saved, path) == document:
            return {path: saved}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n" * saved.endswith(b"\n")
        return {path: text.replace("\n", "\r\n" if b"\r\n" in saved else "\n").encode()}

    def _metadata_path(self, key: str, name: str) -> str:
        if "/" in name or "\\" in name:
            raise Refused("A name cannot hold a slash", field="name")
        return self._path_of(self.metadata.folders[-1].child(key).child(f"{name}.json"))

    def _rows_path(self, name: str) -> str:
        return self._path_of(self.data_set(name).file(self._project.variables, self._project))

    def _path_of(self, file: Location) -> str:
        home = self._draft.project.home
        if not (file.local_path and file.local_path.is_relative_to(home)):
            raise Refused("The project keeps its metadata or this data set outside its own folder, which is not edited")
        return file.local_path.relative_to(home).as_posix()

    def _unsaved_documents(self) -> Iterator[tuple[str, Document]]:
        for path, content in self._unsaved.items():
            file = PurePosixPath(path)
            if file.suffix == ".json" and file.parent.name in (TEST, DATA_SET):
                yield file.parent.name, parse_json(content, path) | {"name": file.stem}

    @transaction.atomic
    def _put(self, version: int, files: Mapping[str, bytes]) -> None:
        """The draft gets a new version, so that a save which was shown without these files is stale."""
        hold(self._draft, version)
        for path, content in files.items():
            put_companion(self._draft, path, content)
        store(self._draft)


def _set_entry(test: Document, role: str, step: str, entry: Document | None) -> None:
    """In the place of the transform's present one."""
    key, naming = _PLACES[role]
    entries = test.get(key) or []
    own = [place for place, each in enumerate(entries) if str(each.get(naming)).lower() == step.lower()]
    others = [each for place, each in enumerate(entries) if place not in own]
    place = own[0] if own else len(others)
    test[key] = [*others[:place], *filter(None, [entry]), *others[place:]]
