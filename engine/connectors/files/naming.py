"""How Hop's writers name their files, and make room for them."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Given, Surroundings, Write
from engine.runtime.transform import Transform
from engine.values.convert import convert_value
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.moments import now_ms
from engine.values.types import HopType


@options
class OutputFile:
    """The `<file>` of a writer. Subclass it to add a transform's own tags, or to respell one."""

    name: str = tag(default="", refers_to=PATH, label="Filename")
    extension: str = tag("extention", "extension", default="")
    with_date: bool = tag("add_date", default=False, label="Include date in filename")
    with_time: bool = tag("add_time", default=False, label="Include time in filename")
    with_own_format: bool = tag("SpecifyFormat", default=False, label="Specify date time format")
    date_time_format: str = tag(default="", refers_to=MASK, when="with_own_format")
    with_copy: bool = tag("split", default=False, label="Include transform nr in filename")
    with_partition: bool = tag("haspartno", default=False, label="Include partition nr in filename")

    @property
    def _stamp_mask(self) -> str:
        own_format = self.date_time_format if self.with_own_format else ""
        return own_format or "_yyyyMMdd" * self.with_date + "_HHmmss" * self.with_time

    def stem(self, writer: Transform[Any], *, name: str = "", split: int | None = None, moment: int = 0) -> str:
        """`name_date_time_copy_partition_split`, with the parts that are on. `name` replaces the declared one."""
        stem = writer.resolve(name or self.name)
        if not stem.strip():
            raise HopError("No file name is set")
        stem += time_stamp(self._stamp_mask, moment)
        if self.with_copy:
            stem += f"_{writer.copy.number}"
        if self.with_partition:
            stem += f"_{writer.copy.partition or 'null'}"
        return stem if split is None else f"{stem}_{split}"

    def suffix(self, writer: Surroundings) -> str:
        extension = writer.resolve(self.extension)
        return f".{extension}" if extension else ""

    def dataset(self, given: Given, *, numbered: bool = False, ending: str = "", extension: str = "") -> Dataset:
        """With one `*` for its stamps and numbers. `extension` replaces the declared one, and `ending` follows that."""
        varying = self._stamp_mask + "_n" * (self.with_copy or self.with_partition or numbered)
        extension = extension or given.text(self.extension)
        stem = given.text(self.name) + re.sub(r"[A-Za-z'].*", "*", varying)
        return given.file(stem + (f".{extension}" if extension else "") + ending)

    def writes(self, given: Given, columns: Mapping[str, Field], **naming: Any) -> list[Write]:
        """Of its `dataset`. None while it has no name, as in a template."""
        return [Write(self.dataset(given, **naming), columns)] if given.text(self.name).strip() else []


def time_stamp(mask: str, moment: int = 0) -> str:
    """A moment, by default now, in a Java date mask. No mask gives no text."""
    return mask and convert_value(moment or now_ms(), Field("file name", HopType.DATE, mask=mask), HopType.STRING)


def ensure_folder(folder: Location, *, create: bool) -> None:
    if folder.accepts_files():
        return
    if not create:
        raise HopError(f"The folder {folder} does not exist, and the option to create it is off")
    folder.make_folders()


def claim(writer: Transform[Any], file: Location) -> None:
    """Raises HopError if another writer of this pipeline has claimed the file, since one would undo the other."""
    if writer.execution.shared.setdefault((claim, file), writer) is not writer:
        raise HopError(f"Another copy or transform writes {file} too. Put the copy number in the file name")


def stamped(name: str, stamp: str, *, before_extension: bool = True) -> str:
    stem, dot, extension = name.rpartition(".")
    return f"{stem}{stamp}.{extension}" if dot and before_extension else name + stamp


def unique_name(file: Location, stamp: str, *, before_extension: bool = True) -> Location:
    """The file with a time stamp in its name, and a counter too if that name is taken."""
    names = (stamped(file.name, f"{stamp}_{n}" if n else stamp, before_extension=before_extension) for n in count())
    return next(each for each in map(file.parent.child, names) if not each.exists())
