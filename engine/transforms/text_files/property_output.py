import polars as pl

from engine.connectors.files.naming import OutputFile, ensure_folder
from engine.definitions.options import FIELD, options, tag
from engine.formats.properties import parse_properties, properties_bytes
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


@options
class PropertyFile(OutputFile):
    create_parent_folder: bool = False
    append: bool = False
    add_to_result: bool = tag("addtoresult", default=False)


@options
class PropertyOutputOptions:
    file: PropertyFile = tag(factory=PropertyFile)
    key_field: str = tag("keyfield", default="", offers=FIELD)
    value_field: str = tag("valuefield", default="", offers=FIELD)
    comment: str = ""
    name_in_field: bool = tag("fileNameInField", default=False, label="Accept file name from field")
    name_field: str = tag("fileNameField", default="", label="File name field", offers=FIELD)

    shown_first = ("key_field", "value_field", "file.name", "file.extension")


class PropertyOutput(BatchTransform[PropertyOutputOptions]):
    title = "Properties output"
    category = "Output"
    side_effect = "writes to a file"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: PropertyOutputOptions, given: Given) -> Description:
        layout = given.input
        key, value = layout[options.key_field], layout[options.value_field]
        if options.name_in_field:
            return Description(layout, uses=[layout[given.resolve(options.name_field)], key, value])
        return Description(layout, uses=[key], writes=options.file.writes(given, {"key": key, "value": value}))

    def open(self) -> None:
        self._properties: dict[str, dict[str, str]] = {}

    def process(self, batch: Batch) -> Batch:
        """Only the first row for each key is written, and passed on."""
        options = self.options
        keys, values = (batch.text(name).fill_null("") for name in (options.key_field, options.value_field))
        names = batch.text(self.resolve(options.name_field)).to_list() if options.name_in_field else [""] * len(batch)
        firsts = []
        for name, key, value in zip(names, keys, values, strict=True):
            properties = self._properties.setdefault(name or "", {})
            firsts.append(key not in properties)
            properties.setdefault(key, value)
        self.counters.output += sum(firsts)
        return batch.filter(pl.Series(firsts, dtype=pl.Boolean))

    def finish(self) -> None:
        declared = self.options.file
        for name, properties in self._properties.items():
            name = name if self.options.name_in_field else declared.stem(self) + declared.suffix(self)
            self._store(self.locate(name), properties)

    def _store(self, file: Location, properties: dict[str, str]) -> None:
        ensure_folder(file.parent, create=self.options.file.create_parent_folder)
        if self.options.file.append and file.exists():
            properties = parse_properties(file.read_bytes()) | properties
        with file.replacing() as stream:
            stream.write(properties_bytes(properties, self.resolve(self.options.comment)))
        if self.options.file.add_to_result:
            self.add_result_file(file, "File was written by a Properties output transform")
