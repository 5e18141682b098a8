import hashlib
import zlib
from collections.abc import Callable
from enum import Enum

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.java_text import java_text
from engine.values.types import HopType, Value, column_of, repeated


class Algorithm(Enum):
    CRC32 = "CRC32"
    ADLER32 = "ADLER32"
    MD5 = "MD5"
    SHA1 = "SHA-1"
    SHA256 = "SHA-256"
    SHA384 = "SHA-384"
    SHA512 = "SHA-512"


class DigestForm(Enum):
    STRING = "string"
    HEXADECIMAL = "hexadecimal"
    BINARY = "binary"


@options
class CheckSumOptions:
    # With none, it takes every field.
    fields: list[str] = tag("fields/field", factory=list, within="name", label="Fields used in checksum", offers=FIELD)
    result_field: str = tag("resultfieldName", default="")
    algorithm: Algorithm = tag("checksumtype", default=Algorithm.CRC32, label="Type")
    form: DigestForm = tag("resultType", default=DigestForm.STRING, label="Result type")
    separator: str = ""
    prefix: str = ""
    suffix: str = ""


class CheckSum(BatchTransform[CheckSumOptions]):
    title = "Add a checksum"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: CheckSumOptions, given: Given) -> Description:
        layout = given.input
        summed = [layout[name] for name in options.fields or layout.names]
        kind, _ = _checksum(options.algorithm, options.form)
        is_binary_md5 = (options.algorithm, options.form) == (Algorithm.MD5, DigestForm.BINARY)
        result = Field(given.resolve(options.result_field), kind, length=16 if is_binary_md5 else -1)
        return Description(layout.plus(result.made_from(*summed)))

    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("The result field has no name")
        self._type, self._checksum = _checksum(self.options.algorithm, self.options.form)

    def prepare(self, layout: Layout) -> None:
        self._positions = [layout.position(name) for name in self.options.fields or layout.names]

    def process(self, batch: Batch) -> Batch:
        with error_code("CheckSum001"):
            contents = self._contents(batch).to_list()
        checksums = [None if content is None else self._checksum(content) for content in contents]
        return batch.extended(self.outgoing, column_of(checksums, self._type))

    def _contents(self, batch: Batch) -> pl.Series:
        """The bytes to sum. A null field adds nothing, not even a separator."""
        texts = (self.options.prefix, self.options.separator, self.options.suffix)
        prefix, separator, suffix = (pl.Series([self.resolve(text).encode()]) for text in texts)
        joined = repeated(None, HopType.BINARY, len(batch))
        for position in self._positions:
            content = _as_bytes(batch, position)
            joined = (joined + separator + content).fill_null(joined).fill_null(content)
        return prefix + joined.fill_null(b"") + suffix if prefix[0] or suffix[0] else joined


def _as_bytes(batch: Batch, position: int) -> pl.Series:
    kind = batch.layout[position].type
    if kind is HopType.BINARY:
        return batch.column(position)
    text = batch.text(position) if kind is HopType.STRING else java_text(batch.column(position), kind)
    return text.cast(pl.Binary)


def _checksum(algorithm: Algorithm, form: DigestForm) -> tuple[HopType, Callable[[bytes], Value]]:
    if algorithm in (Algorithm.CRC32, Algorithm.ADLER32):
        return HopType.INTEGER, getattr(zlib, algorithm.name.lower())
    new = getattr(hashlib, algorithm.name.lower())
    if form is DigestForm.BINARY:
        return HopType.BINARY, lambda content: new(content).digest()
    if form is DigestForm.HEXADECIMAL:
        return HopType.STRING, lambda content: new(content).hexdigest()
    return HopType.STRING, lambda content: "-".join(map(str, new(content).digest()))
