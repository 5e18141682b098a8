"""The functions of text. Most take a value as Java prints it, and not through its mask."""

from collections.abc import Callable

import polars as pl

from engine.transforms.fields.calculator.call import Call, Function, giving
from engine.values import escaping
from engine.values.rowwise import map_present, map_texts, only
from engine.values.text import capitalize_words, lower, upper, utf16_length
from engine.values.types import HopType


def _of_text(change: Callable[[pl.Series], pl.Series], kind: HopType = HopType.STRING) -> Function:
    return giving(kind, lambda call: change(call.a.java_text()))


def _without_controls(pattern: str) -> Function:
    return _of_text(lambda text: text.str.replace_all(pattern, ""))


def _sifted(pattern: str) -> Function:
    """Here Hop takes empty text for null."""
    return _of_text(lambda text: only(text, text != "").str.replace_all(pattern, ""))


def _sound(name: str) -> Function:
    def compute(text: pl.Series) -> pl.Series:
        from engine.values import phonetics

        return map_texts(getattr(phonetics, name), text)

    return _of_text(compute)


def _likeness(name: str, kind: HopType) -> Function:
    def compute(call: Call) -> pl.Series:
        from engine.values import similarity

        measure = getattr(similarity, name)
        return map_present(measure, [operand.java_text().to_list() for operand in call.operands], kind)

    return giving(kind, compute, 2)


FUNCTIONS = {
    "UPPER_CASE": _of_text(upper),
    "LOWER_CASE": _of_text(lower),
    "INIT_CAP": _of_text(capitalize_words),
    "STRING_LEN": _of_text(lambda text: utf16_length(text).fill_null(0), HopType.INTEGER),
    "REMOVE_CR": _without_controls(r"\r"),
    "REMOVE_LF": _without_controls(r"\n"),
    "REMOVE_CRLF": _without_controls(r"[\r\n]"),
    "REMOVE_TAB": _without_controls(r"\t"),
    "GET_ONLY_DIGITS": _sifted(r"\D+"),
    "REMOVE_DIGITS": _sifted(r"\d+"),
    "SUBSTITUTE_VARIABLE": giving(HopType.STRING, lambda call: map_texts(call.calculator.resolve, call.a.java_text())),
    "MASK_XML": _of_text(escaping.escape_xml),
    "UNESCAPE_XML": _of_text(escaping.unescape_xml),
    "USE_CDATA": _of_text(escaping.in_cdata),
    "ESCAPE_HTML": _of_text(escaping.escape_html),
    "UNESCAPE_HTML": _of_text(escaping.unescape_html),
    "ESCAPE_SQL": _of_text(escaping.escape_sql),
    "SOUNDEX": _sound("soundex"),
    "REFINED_SOUNDEX": _sound("refined_soundex"),
    "METAPHONE": _sound("metaphone"),
    "DOUBLE_METAPHONE": _sound("double_metaphone"),
    "LEVENSHTEIN_DISTANCE": _likeness("levenshtein", HopType.INTEGER),
    "DAMERAU_LEVENSHTEIN": _likeness("damerau_levenshtein", HopType.INTEGER),
    "NEEDLEMAN_WUNSH": _likeness("needleman_wunsch", HopType.INTEGER),
    "JARO": _likeness("jaro", HopType.NUMBER),
    "JARO_WINKLER": _likeness("jaro_winkler", HopType.NUMBER),
}
