import codecs
from collections.abc import Iterator, Sequence

from engine.connectors.files.listing import existing_file
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import Encoding, utf8_chunks
from engine.definitions.options import ENCODING, FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Given
from engine.values.encodings import EncodingError


@options
class ChangeEncodingOptions:
    source_field: str = tag("filenamefield", default="", label="Filename field", offers=FIELD)
    target_field: str = tag("targetfilenamefield", default="", label="Target filename field", offers=FIELD)
    source_encoding: str = tag("sourceencoding", default="", offers=ENCODING)
    target_encoding: str = tag("targetencoding", default="", offers=ENCODING)
    create_parent_folder: bool = tag("createparentfolder", default=False)
    add_source_to_result: bool = tag("addsourceresultfilenames", default=False)
    add_target_to_result: bool = tag("addtargetresultfilenames", default=False)


class ChangeEncoding(PerNameTransform[ChangeEncodingOptions]):
    title = "Change file encoding"
    category = "Utility"
    side_effect = "writes to a file"
    error_code = "ChangeFileEncoding001"

    def open(self) -> None:
        if not self.resolve(self.options.target_encoding):
            raise HopError("The target encoding is not set")
        self._target_encoding = Encoding(self.resolve(self.options.target_encoding))

    @classmethod
    def name_fields(cls, options: ChangeEncodingOptions, given: Given) -> Sequence[str]:
        return (options.source_field, options.target_field)

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        source, target = existing_file(self.locate(texts[0])), self.locate(texts[1])
        ensure_folder(target.parent, create=self.options.create_parent_folder)
        encoding = self.resolve(self.options.source_encoding)
        with source.open("rb") as old, target.replacing() as new:
            new.write(self._target_encoding.mark)
            try:
                for text in codecs.iterdecode(utf8_chunks(old, encoding), "utf-8"):
                    new.write(self._target_encoding.encode(text))
            except UnicodeDecodeError:
                raise HopError(f"{source} is not in the encoding {encoding or 'UTF-8'}") from None
            except EncodingError as error:
                raise HopError(f"{source}: {error}") from None
        for file, wanted in ((source, self.options.add_source_to_result), (target, self.options.add_target_to_result)):
            if wanted:
                self.add_result_file(file, "File was used by a Change file encoding transform")
        yield ()
