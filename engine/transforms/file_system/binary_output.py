from engine.connectors.files.naming import ensure_folder
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, RowError, describe
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.types import HopType


@options
class BinaryOutputOptions:
    content_field: str = tag("binaryfield", default="", label="Binary field", offers=FIELD)
    name_field: str = tag("filenamefield", default="", label="Filename field", offers=FIELD)
    create_parent_folder: bool = tag("createparentfolder", default=False)
    overwrite: bool = tag("overwritefile", default=False, label="Overwrite existing file")
    add_to_result: bool = tag("addresultfilenames", default=False)


class BinaryOutput(BatchTransform[BinaryOutputOptions]):
    title = "Binary file output"
    category = "Output"
    side_effect = "writes to a file"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: BinaryOutputOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[options.name_field], layout[options.content_field]])

    def process(self, batch: Batch) -> Batch:
        names = batch.text(self.options.name_field)
        contents = batch.column_as(self.options.content_field, HopType.BINARY)
        written = []
        for position, (name, content) in enumerate(zip(names, contents, strict=True)):
            self.raise_if_stopped()
            try:
                self._write(name or "", content)
                written.append(position)
            except (HopError, OSError) as error:
                # Without an error hop, rejecting ends the run.
                self.emit(batch.take(written))
                written = []
                self.reject(batch, {position: RowError(describe(error), code="BINARYFILEOUTPUT001")})
        return batch.take(written)

    def _write(self, name: str, content: bytes | None) -> None:
        file = self.locate(name)
        if content is None:
            raise HopError(f"There is nothing to write to {file}: field '{self.options.content_field}' is null")
        ensure_folder(file.parent, create=self.options.create_parent_folder)
        if file.exists() and not self.options.overwrite:
            raise HopError(f"{file} exists, and the option to overwrite it is off")
        with file.open("wb") as stream:
            stream.write(content)
        self.counters.output += 1
        if self.options.add_to_result:
            self.add_result_file(file, "File was written by a Binary file output transform")
