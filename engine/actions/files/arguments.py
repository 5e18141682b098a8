"""What the file actions work on: the lines of their own table, or the rows of the previous result."""

from collections.abc import Iterator
from typing import Any

from engine.connectors.files.listing import files_in, name_filter
from engine.connectors.files.naming import ensure_folder, stamped, time_stamp
from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.result import Result


@options
class Selection:
    """A file, or a folder and a wildcard."""

    name: str = tag("name", "source_filefolder", default="", refers_to=PATH)
    wildcard: str = tag("filemask", "wildcard", default="")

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
    selections: list[Selection] = tag("fields/field", factory=list)
    from_rows: bool = tag("arg_from_previous", default=False)
    subfolders: bool = tag("include_subfolders", default=False)

    def chosen(self, result: Result) -> list[Selection]:
        if not self.from_rows:
            return self.selections
        return [Selection(name=name, wildcard=wildcard) for name, wildcard in row_texts(result, 2)]


@options
class Transfer(Selection):
    destination: str = tag("destination_filefolder", default="", refers_to=PATH)


@options
class TransferOptions:
    transfers: list[Transfer] = tag("fields/field", factory=list)
    from_rows: bool = tag("arg_from_previous", default=False)
    subfolders: bool = tag("include_subfolders", default=False)
    destination_is_a_file: bool = False
    create_destination_folder: bool = False
    add_to_result: bool = tag("add_result_filesname", default=False)

    def chosen(self, result: Result) -> list[Transfer]:
        from_rows = (Transfer(name=name, destination=to, wildcard=mask) for name, to, mask in row_texts(result, 3))
        return [each for each in (from_rows if self.from_rows else self.transfers) if each.name and each.destination]

    def prepare(self, source: Location, destination: Location) -> None:
        if existing(source).is_folder() and self.destination_is_a_file:
            raise HopError(f"The folder {source} cannot go to the file {destination}")
        folder = destination.parent if self.destination_is_a_file else destination
        ensure_folder(folder, create=self.create_destination_folder)


@options
class Stamp:
    """The date and time that an action adds to a file's name."""

    with_date: bool = tag("add_date", "adddate", default=False)
    with_time: bool = tag("add_time", "addtime", default=False)
    with_own_format: bool = tag("SpecifyFormat", default=False)
    own_format: str = tag("date_time_format", default="", refers_to=MASK)
    before_extension: bool = tag("AddDateBeforeExtension", default=False)

    def text(self, moment: int = 0) -> str:
        own_format = self.own_format if self.with_own_format else ""
        return time_stamp(own_format or "_yyyyMMdd" * self.with_date + "_HHmmssSSS" * self.with_time, moment)

    def added_to(self, name: str) -> str:
        return stamped(name, self.text(), before_extension=self.before_extension)


def row_texts(result: Result, count: int) -> Iterator[tuple[str, ...]]:
    """The first few fields of each result row. A null or missing one is empty."""
    for batch in result.rows:
        columns = [batch.text(n).fill_null("") if n < len(batch.layout) else [""] * len(batch) for n in range(count)]
        yield from zip(*columns, strict=True)


def existing(location: Location) -> Location:
    if not location.exists():
        raise HopError(f"{location.resolved()} does not exist")
    return location
