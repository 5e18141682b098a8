"""Where files are copied or moved to, and the names that they get there."""

import re
from collections.abc import Sequence
from enum import Enum

from engine.connectors.files.naming import ensure_folder, stamped, time_stamp
from engine.connectors.files.selection import Selection, existing, row_texts
from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result
from engine.values.datasets import Dataset

# What Zip file, Unzip file and XSL Transformation add to a name that is taken.
UNIQUE_MASK = "yyyyddMM_hhmmssSSS"


class Operation(Enum):
    COPY = "copy"
    MOVE = "move"
    DELETE = "delete"


@options
class Stamp:
    """The date and time that an action adds to a file's name."""

    with_date: bool = tag("add_date", "adddate", default=False, label="Add date to filename")
    with_time: bool = tag("add_time", "addtime", default=False, label="Add time to filename")
    with_own_format: bool = tag("SpecifyFormat", default=False, label="Specify date time format")
    own_format: str = tag("date_time_format", default="", refers_to=MASK, label="Date time format")
    before_extension: bool = tag("AddDateBeforeExtension", default=False, label="Add date before extension")

    @property
    def _mask(self) -> str:
        own_format = self.own_format if self.with_own_format else ""
        return own_format or "_yyyyMMdd" * self.with_date + "_HHmmssSSS" * self.with_time

    def text(self, moment: int = 0) -> str:
        return time_stamp(self._mask, moment)

    def added_to(self, name: str) -> str:
        return stamped(name, self.text(), before_extension=self.before_extension)

    def marking(self, file: Dataset, *, before_extension: bool = False) -> Dataset:
        """With a `*` in its name for the moment. Some actions always put that `before_extension`."""
        folder, slash, name = file.name.rpartition("/")
        pattern = re.sub(r"[A-Za-z'].*", "*", self._mask)
        name = stamped(name, pattern, before_extension=before_extension or self.before_extension)
        return file._replace(name=folder + slash + name)


@options
class Transfer(Selection):
    destination: str = tag("destination_filefolder", default="", refers_to=PATH)


@options
class TransferOptions:
    transfers: list[Transfer] = tag("fields/field", factory=list, label="Files/Folders")
    from_rows: bool = tag("arg_from_previous", default=False, label="Copy previous results to args")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")
    destination_is_a_file: bool = False
    create_destination_folder: bool = False
    add_to_result: bool = tag("add_result_filesname", default=False)

    def chosen(self, result: Result) -> list[Transfer]:
        from_rows = (Transfer(name=name, destination=to, wildcard=mask) for name, to, mask in row_texts(result, 3))
        return [each for each in (from_rows if self.from_rows else self.transfers) if each.name and each.destination]

    def writes(self, given: Given, stamp: Stamp | None = None) -> list[Write]:
        """One for each listed transfer, with its source as its origin."""
        listed = [] if self.from_rows else [each for each in self.transfers if each.name and each.destination]
        writes = []
        for each in listed:
            source, to = each.dataset(given), each.destination
            target = given.file(to) if self.destination_is_a_file else arrived(given, to, source)
            writes.append(Write(stamp.marking(target) if stamp else target, origins=[source]))
        return writes

    def prepare(self, source: Location, destination: Location) -> None:
        if existing(source).is_folder() and self.destination_is_a_file:
            raise HopError(f"The folder {source} cannot go to the file {destination}")
        folder = destination.parent if self.destination_is_a_file else destination
        ensure_folder(folder, create=self.create_destination_folder)


def arrived(given: Given, folder: str, source: Dataset | None = None) -> Dataset:
    """What a folder holds of the source. A name without an extension or wildcard may be that of a whole folder."""
    name = source.name.rpartition("/")[2] if source else ""
    return given.file(f"{given.text(folder).rstrip('/')}/{name if '.' in name or '*' in name else '*'}")


def copying(writes: Sequence[Write]) -> Description:
    """Of a step that reads nothing but the origins of what it writes."""
    origins = (each for write in writes for each in write.origins or ())
    return Description(reads=list(dict.fromkeys(origins)), writes=writes)
