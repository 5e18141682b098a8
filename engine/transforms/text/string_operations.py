from collections.abc import Callable
from enum import Enum
from functools import partial

import polars as pl

from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import Rewrite, number_or_zero, string_column
from engine.values import escaping
from engine.values.batch import Batch
from engine.values.field import Field, Trim
from engine.values.repeats import mostly_repeats, once_per_text
from engine.values.rowwise import only
from engine.values.substrings import substring
from engine.values.text import capitalize_words, lower, trim, upper, utf16_length
from engine.values.types import HopType


class Choice(Enum):
    @classmethod
    def _missing_(cls, value: object) -> "Choice":
        # Older files hold the position, and Hop reads any other word as the first choice.
        return {str(position): member for position, member in enumerate(cls)}.get(str(value), next(iter(cls)))


class Case(Choice):
    NONE = "none"
    LOWER = "lower"
    UPPER = "upper"


class Padding(Choice):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"


class Escape(Choice):
    NONE = "none"
    ESCAPE_XML = "escapexml"
    CDATA = "cdata"
    UNESCAPE_XML = "unescapexml"
    ESCAPE_SQL = "escapesql"
    ESCAPE_HTML = "escapehtml"
    UNESCAPE_HTML = "unescapehtml"


class Digits(Choice):
    NONE = "none"
    ONLY = "digits_only"
    REMOVE = "remove_digits"


class Removal(Choice):
    NONE = "none"
    CR = "cr"
    LF = "lf"
    CRLF = "crlf"
    TAB = "tab"
    SPACE = "espace"


_CHANGES: dict[Choice, Callable[[pl.Series], pl.Series]] = {
    Case.LOWER: lower,
    Case.UPPER: upper,
    Escape.ESCAPE_XML: escaping.escape_xml,
    Escape.CDATA: escaping.in_cdata,
    Escape.UNESCAPE_XML: escaping.unescape_xml,
    Escape.ESCAPE_SQL: escaping.escape_sql,
    Escape.ESCAPE_HTML: escaping.escape_html,
    Escape.UNESCAPE_HTML: escaping.unescape_html,
    Digits.ONLY: lambda texts: texts.str.replace_all(r"\D", ""),
    Digits.REMOVE: lambda texts: texts.str.replace_all(r"\d", ""),
    Removal.CR: lambda texts: texts.str.replace_all("\r", ""),
    Removal.LF: lambda texts: texts.str.replace_all("\n", ""),
    Removal.CRLF: lambda texts: texts.str.replace_all("[\r\n]", ""),
    Removal.TAB: lambda texts: texts.str.replace_all("\t", ""),
    Removal.SPACE: lambda texts: texts.str.replace_all(" ", ""),
}


@options
class Operation(Rewrite):
    trim: Trim = tag("trim_type", default=Trim.NONE, label="Trim type")
    case: Case = tag("lower_upper", default=Case.NONE, label="Lower/Upper")
    padding: Padding = tag("padding_type", default=Padding.NONE)
    pad_char: str = ""
    pad_len: str = tag(default="", label="Pad length")
    init_cap: bool = tag(default=False, write=lambda on, node: node.set(".", "yes" if on else "no"), label="InitCap")
    escape: Escape = tag("mask_xml", default=Escape.NONE)
    digits: Digits = Digits.NONE
    removal: Removal = tag("remove_special_characters", default=Removal.NONE, label="Remove special character")

    shown_first = ("source", "target", "trim", "case")

    def width(self, owner: Surroundings) -> int:
        if self.padding is Padding.NONE:
            return -1
        return number_or_zero(owner.resolve(self.pad_len), f"The pad length of field '{self.source}'")


@options
class StringOperationsOptions:
    operations: list[Operation] = tag("fields/field", factory=list, label="The fields to process")


class StringOperations(BatchTransform[StringOperationsOptions]):
    title = "String operations"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: StringOperationsOptions, given: Given) -> Description:
        layout, added = given.input, []
        for operation in options.operations:
            source = layout.typed(operation.source, HopType.STRING)
            if target := given.resolve(operation.target):
                added.append(Field(target, length=100).made_from(source))
            elif (width := operation.width(given)) > source.length:
                layout = layout.replaced(source.name, source.but(length=width))
        return Description(layout.plus(*added))

    def growth(self, batch: Batch) -> float:
        return sum(max(operation.width(self), 0) for operation in self.options.operations)

    def process(self, batch: Batch) -> Batch:
        output, added = batch, []
        for operation in self.options.operations:
            apply = partial(self._apply, operation, operation.width(self))
            texts = string_column(batch, operation.source)
            texts = once_per_text(apply, texts) if mostly_repeats(texts) else apply(texts)
            if self.resolve(operation.target):
                added.append(texts)
            else:
                output = output.replace(operation.source, texts, self.outgoing[operation.source])
        return output.extended(self.outgoing, *added)

    def _apply(self, operation: Operation, width: int, texts: pl.Series) -> pl.Series:
        texts = trim(texts, operation.trim)
        if operation.case in _CHANGES:
            texts = _CHANGES[operation.case](texts)
        if width > 0 and operation.pad_char:
            texts = _pad(texts, operation.padding, self.resolve(operation.pad_char), width)
        if operation.init_cap:
            texts = capitalize_words(texts)
        for choice in (operation.escape, operation.digits, operation.removal):
            if choice in _CHANGES:
                texts = texts.zip_with((texts == "").fill_null(False), _CHANGES[choice](texts))
        return texts


def _pad(texts: pl.Series, side: Padding, filler: str, width: int) -> pl.Series:
    """Empty text is not padded. A filler of several letters is whole where it touches the text."""
    lengths = utf16_length(texts)
    missing = (width - only(lengths, lengths > 0)).clip(lower_bound=0).fill_null(0)
    supply = pl.Series([filler * width]).new_from_index(0, len(texts))
    if side is Padding.RIGHT:
        return texts + substring(supply, missing * 0, missing)
    ends = utf16_length(supply)
    return substring(supply, ends - missing, ends) + texts
