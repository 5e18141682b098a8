"""Where files are copied or moved to, and the names that they get there."""

from enum import Enum

from engine.connectors.files.naming import ensure_folder, stamped, time_stamp
from engine.connectors.files.selection import Selection, existing, row_texts
from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.result import Result

# What Zip file, Unzip file and XSL Transformation add to a name that is taken.
UNIQUE_MASK = "yyyyddMM_hhmmssSSS"


class Operation(Enum):
    COPY = "copy"
    MOVE = "move"
    DELETE = "delete"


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
