import threading
from collections.abc import Iterator, Sequence

from engine.connectors.files.listing import existing_file
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.zipping import SoleCopies, write_zip
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Given


@options
class ZipFileOptions:
    source_field: str = tag("sourcefilenamefield", default="", label="Source filename field", offers=FIELD)
    target_field: str = tag("targetfilenamefield", default="", label="Target filename field", offers=FIELD)
    keep_folders: bool = tag("keepsourcefolder", default=False, label="Keep source folders")
    base_folder_field: str = tag("baseFolderField", default="", offers=FIELD)
    append: bool = tag("overwritezipentry", default=False, label="Overwrite target file")
    create_parent_folder: bool = tag("createparentfolder", default=False)
    afterwards: str = tag("operation_type", default="", label="After zip", offers=("move", "delete"))
    move_to_field: str = tag("movetofolderfield", default="", label="Move to folder fieldname", offers=FIELD)
    add_to_result: bool = tag("addresultfilenames", default=False)


class ZipFile(PerNameTransform[ZipFileOptions]):
    title = "Zip file"
    category = "Utility"
    side_effect = "writes to a file"
    error_code = "ZipFile001"

    def open(self) -> None:
        self._afterwards = self.options.afterwards.lower()
        self._sole_copies: SoleCopies = self.execution.shared.setdefault(SoleCopies, SoleCopies())

    @classmethod
    def name_fields(cls, options: ZipFileOptions, given: Given) -> Sequence[str]:
        base = options.base_folder_field if options.keep_folders else ""
        move_to = options.move_to_field if options.afterwards.lower() == "move" else ""
        return (options.source_field, options.target_field, base, move_to)

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        source_name, archive_name, base, move_to = texts
        source, archive = existing_file(self.locate(source_name)), self.locate(archive_name)
        folder = self.locate(move_to) if self._afterwards == "move" else None
        if source.is_same(archive):
            raise HopError(f"{source} cannot be zipped into itself")
        ensure_folder(archive.parent, create=self.options.create_parent_folder)
        # Appending writes the archive anew, so copies that did it at once would drop each other's entries.
        with self.execution.shared.setdefault((ZipFile, archive), threading.Lock()):
            self._zip(source, archive, self._entry_name(source, base), folder)
        if self.options.add_to_result:
            self.add_result_file(archive, "File was written by a Zip file transform")
        yield ()

    def _zip(self, source: Location, archive: Location, entry: str, move_to: Location | None) -> None:
        append = self.options.append
        self._sole_copies.check(archive, [entry], append=append)
        write_zip(archive, {entry: source}, append=append, level=9)
        if move_to:
            move_to.make_folders()
            source.move_to(move_to.child(source.name))
        elif self._afterwards == "delete":
            source.delete()
        # A second file of this name would replace both the entry and the moved file.
        if self._afterwards == "delete" or (move_to and append):
            self._sole_copies.add(archive, [entry])

    def _entry_name(self, source: Location, base: str) -> str:
        if not self.options.keep_folders:
            return source.name
        return str(source).removeprefix(f"{self.locate(base)}/") if base else str(source)
