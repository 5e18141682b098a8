"""A project's metadata: connections, run configurations and the like, one JSON object each."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from engine.definitions.node import from_json, parse_json
from engine.definitions.options import read_options
from engine.definitions.source import DefinitionSource
from engine.errors import DefinitionError
from engine.locations import Location

T = TypeVar("T")


class Metadata:
    """Objects are found by key (`rdbms`) and name. The last folder wins, and added objects win over all folders."""

    def __init__(
        self, folders: Iterable[Location] = (), source: DefinitionSource | None = None, lack: str = ""
    ) -> None:
        """`lack` is a sentence on why objects may be missing."""
        self.folders = list(folders)
        self._lack = lack
        self._source = source or DefinitionSource()
        self._added: dict[str, dict[str, dict[str, Any]]] = {}
        self._listed: dict[str, dict[str, Location]] = {}

    def add(self, key: str, document: dict[str, Any]) -> None:
        self._added.setdefault(key, {})[str(document.get("name", ""))] = document

    def add_export(self, export: Mapping[str, Any]) -> None:
        """Takes Hop's metadata export: a list of objects under each key."""
        for key, documents in export.items():
            if not isinstance(documents, list) or not all(isinstance(document, dict) for document in documents):
                raise DefinitionError(f"The metadata export should hold a list of objects under '{key}'")
            for document in documents:
                self.add(key, document)

    def keys(self) -> list[str]:
        folders = (folder for folder in map(self._source.locate, self.folders) if folder.is_folder())
        on_disk = (child.name for folder in folders for child in folder.children() if child.is_folder())
        return sorted({*self._added, *on_disk})

    def readable(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Every object with its key and name. A broken one fails only the run that uses it."""
        for key in self.keys():
            for name in self.names(key):
                with suppress(DefinitionError):
                    yield key, name, self.require(key, name)

    def names(self, key: str) -> list[str]:
        return sorted({*self._files(key), *self._added.get(key, ())})

    def find(self, key: str, name: str) -> dict[str, Any] | None:
        if name in self._added.get(key, ()):
            return self._added[key][name]
        files = self._files(key)
        # Projects drawn on Windows rely on its file names matching in any case.
        file = files.get(name) or next((file for stem, file in files.items() if stem.lower() == name.lower()), None)
        return parse_json(self._source.read(file), str(file)) if file else None

    def require(self, key: str, name: str) -> dict[str, Any]:
        document = self.find(key, name)
        if document is None:
            known = ", ".join(self.names(key)) or "none"
            raise self.missing(f"The project's metadata has no {key} named '{name}'. It has: {known}")
        return document

    def missing(self, message: str) -> DefinitionError:
        return DefinitionError(f"{message}. {self._lack}" if self._lack else message)

    def load(self, key: str, name: str, cls: type[T]) -> T:
        """The object as a class of options."""
        document = self.require(key, name)
        try:
            return read_options(cls, from_json(document))
        except DefinitionError as error:
            raise DefinitionError(f"{key} '{name}': {error}") from None

    def _files(self, key: str) -> dict[str, Location]:
        if key not in self._listed:
            folders = (self._source.locate(folder.child(key)) for folder in self.folders)
            self._listed[key] = {
                file.name.removesuffix(".json"): file
                for folder in folders
                if folder.is_folder()
                for file in folder.children()
                # On other file systems, macOS keeps a file's attributes in a `._` file beside it.
                if file.name.endswith(".json") and not file.name.startswith("._")
            }
        return self._listed[key]
