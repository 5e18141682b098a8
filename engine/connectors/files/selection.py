"""What the file actions work on: the lines of their own table, or the rows of the previous result."""

from collections.abc import Iterator
from typing import Any

from engine.connectors.files.listing import files_in, matching, name_filter
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Given
from engine.runtime.result import Result
from engine.values.datasets import Dataset


@options
class Selection:
    """A file, or a folder and a wildcard."""

    name: str = tag("name", "source_filefolder", default="", refers_to=PATH, label="File/Folder")
    wildcard: str = tag("filemask", "wildcard", default="", label="Wildcard (RegExp)")

    def dataset(self, given: Given) -> Dataset:
        return matching(given, self.name, self.wildcard)

    def files(self, action: Action[Any], *, subfolders: bool) -> list[Location]:
        location = existing(action.locate(self.name))
        if not location.is_folder():
            return [location]
        return list(files_in(location, name_filter(action.resolve(self.wildcard)), subfolders=subfolders))

    def files_by_name_or_uri(self, action: Action[Any], *, subfolders: bool) -> list[Location]:
        """For the actions in which Hop matches the wildcard with the whole URI, though its manual speaks of names."""
        files = Selection(name=self.name).files(action, subfolders=subfolders)
        wanted = name_filter(action.resolve(self.wildcard) if action.locate(self.name).is_folder() else "")
        return [file for file in files if wanted(file.name) or wanted(file.uri)]


@options
class SelectionOptions:
    selections: list[Selection] = tag("fields/field", factory=list, label="Files/Folders")
    from_rows: bool = tag("arg_from_previous", default=False, label="Copy previous results to args")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_rows else [each.dataset(given) for each in self.selections if each.name]

    def chosen(self, result: Result) -> list[Selection]:
        if not self.from_rows:
            return self.selections
        return [Selection(name=name, wildcard=wildcard) for name, wildcard in row_texts(result, 2)]


def row_texts(result: Result, count: int) -> Iterator[tuple[str, ...]]:
    """The first few fields of each result row. A null or missing one is empty."""
    for batch in result.rows:
        columns = [batch.text(n).fill_null("") if n < len(batch.layout) else [""] * len(batch) for n in range(count)]
        yield from zip(*columns, strict=True)


def existing(location: Location) -> Location:
    if not location.exists():
        raise HopError(f"{location.resolved()} does not exist")
    return location
