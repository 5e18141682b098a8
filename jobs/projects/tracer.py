"""Works out a project's lineage in the inspector's process, as the rows to store. All of their text is masked."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from engine.analysis.lineage import Lineage, lineage_of
from engine.analysis.settings import settings_of, texts_in
from engine.definitions.parsing import Definition
from engine.definitions.secrets import secrets_in
from engine.locations import LocalLocation, locate
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.values.datasets import ANY_COLUMN, Column
from jobs import limits


class Tracer:
    def __init__(self, context: RunContext, home: Path, mask: Mask, shown: Callable[[str], str]) -> None:
        self._mask = mask
        self._context, self._home, self._shown = context, home, cache(shown)
        self._path = cache(self._path_of)

    def trace(self, paths: Iterable[str]) -> dict[str, Any]:
        """A row is a list, in the order that jobs.lineage.storing gives."""
        files = {path: LocalLocation(self._home / path) for path in paths}
        found = lineage_of(files.values(), self._context)
        definitions = dict(self._readable(files))
        return {
            "gaps": [[self._path(uri), self._shown(cause)] for uri, cause in found.gaps],
            "digests": {path: hashlib.sha256(each.content).hexdigest() for path, each in definitions.items()},
            "names": list(self._names(found)),
            "accesses": [
                [self._path(each.file), self._shown(each.step), self._end(each.column)[0], each.writes]
                for each in found.accesses
            ],
            "flows": [
                [self._path(each.file), self._shown(each.step), *self._end(each.source), *self._end(each.target)]
                for each in found.edges
            ],
            "texts": [[path, *step] for path, each in definitions.items() for step in self._texts(each)],
        }

    def _readable(self, files: dict[str, LocalLocation]) -> Iterator[tuple[str, Definition]]:
        """The others are among the gaps. The mask learns the secrets among their parameters' defaults."""
        for path, file in files.items():
            with suppress(Exception):
                definition = self._context.load(file)
                defaults = {each.name: each.default for each in definition.properties.parameters}
                if secrets := list(secrets_in(defaults, self._context.variables)):
                    self._mask.add(secrets)
                yield path, definition

    def _names(self, found: Lineage) -> Iterator[list[str]]:
        """A column is spelt as the flows have it."""
        ends = [end for edge in found.edges for end in (edge.source, edge.target)]
        seen = set()
        for end in dict.fromkeys([*ends, *(each.column for each in found.accesses)]):
            dataset, name = self._end(end)
            for column in ("", name):
                if (dataset, column.lower()) not in seen:
                    seen.add((dataset, column.lower()))
                    yield [dataset, end.dataset.kind, column, (column or dataset).casefold()]

    def _texts(self, definition: Definition) -> Iterator[list[Any]]:
        for step in definition.steps:
            name, room, settings, texts = self._shown(step.name), limits.SEARCHED_STEP_CHARACTERS, [], []
            with suppress(Exception):  # One odd step must not cost the project its lineage.
                settings = list(texts_in(settings_of(role_in(definition), step, self._mask)))
            for label, text in dict.fromkeys([("Name", name), *((each.label, each.text) for each in settings)]):
                if room > 0:
                    texts.append([label, text[:room]])
                room -= len(text)
            yield [name, texts, "\n".join(text for _, text in texts).casefold()]

    def _end(self, column: Column) -> tuple[str, str]:
        dataset = self._shown(str(column.dataset))[: limits.DATASET_NAME_CHARACTERS]
        return dataset, "" if column.name == ANY_COLUMN else self._shown(column.name)

    def _path_of(self, uri: str) -> str:
        return self._shown(str(locate(uri)).removeprefix(f"{self._home}/"))[: limits.DATASET_NAME_CHARACTERS]
