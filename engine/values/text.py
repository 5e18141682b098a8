"""Text as Java sees it: its whitespace, its letter case and its UTF-16 code units."""

import re

import polars as pl

from engine.values.field import Trim
from engine.values.repeats import mostly_repeats, once_per_text
from engine.values.rowwise import map_texts, only

# Java leaves out the three no-break spaces and U+0085.
WHITESPACE = (
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
    "\u2028\u2029\u205f\u3000"
)
# What `String.trim()` removes, which is not the same set.
CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
_WORD_START = re.compile(r"(?<![^ _,:;-])\w")
_TWO_UNITS = r"[\x{10000}-\x{10FFFF}]"


def trim(column: pl.Series, side: Trim = Trim.BOTH) -> pl.Series:
    if side is Trim.BOTH:
        return column.str.strip_chars(WHITESPACE)
    if side is Trim.LEFT:
        return column.str.strip_chars_start(WHITESPACE)
    return column.str.strip_chars_end(WHITESPACE) if side is Trim.RIGHT else column


def trim_value(text: str, side: Trim = Trim.BOTH) -> str:
    if side is Trim.NONE:
        return text
    if side is Trim.BOTH:
        return text.strip(WHITESPACE)
    return text.lstrip(WHITESPACE) if side is Trim.LEFT else text.rstrip(WHITESPACE)


def upper(column: pl.Series) -> pl.Series:
    return column.str.to_uppercase()


def lower(column: pl.Series) -> pl.Series:
    return column.str.to_lowercase()


def capitalize_words(column: pl.Series) -> pl.Series:
    """Lower case, but for the first letter and each one after a space or one of `_,:;-`."""

    def capital(letter: re.Match[str]) -> str:
        return title if len(title := letter[0].title()) == 1 else letter[0]

    small = lower(column)
    # Polars starts a word after anything that is no letter, which is the same for these characters.
    plain = small.str.contains("^[a-zà-öø-þ _,:;-]*$")
    others = map_texts(lambda text: _WORD_START.sub(capital, text), only(small, ~plain))
    return others.fill_null(small.str.to_titlecase())


def joined_bytes(column: pl.Series) -> bytes:
    """All the texts end to end: one scan of this is several times quicker than a regular expression on each."""
    return column.str.join("").cast(pl.Binary).item()


def is_ascii(column: pl.Series) -> bool:
    return bool(column.str.len_bytes().sum() == column.str.len_chars().sum())


def fold_case(column: pl.Series) -> pl.Series:
    """Texts that Java calls equal ignoring case become the same, and order as its `compareToIgnoreCase` does."""
    if is_ascii(column):
        return column.str.to_lowercase()
    return once_per_text(_fold_any_case, column) if mostly_repeats(column) else _fold_any_case(column)


def _fold_any_case(column: pl.Series) -> pl.Series:
    # Whole-text lowering differs from Java's letter by letter folding only on these letters.
    irregular = column.str.contains(r"[\x{B5}\x{130}\x{131}\x{17F}\x{345}-\x{3FF}\x{1C80}-\x{1FFF}]")
    folded = column.str.to_lowercase()
    if irregular.any():
        folded.scatter(irregular.arg_true(), [fold_case_value(text) for text in column.filter(irregular)])
    return folded


def fold_case_value(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join((capital if len(capital := letter.upper()) == 1 else letter).lower()[0] for letter in text)


def utf16_length(column: pl.Series) -> pl.Series:
    lengths = column.str.len_chars()
    if lengths.sum() != column.str.len_bytes().sum():
        lengths += column.str.count_matches(_TWO_UNITS)
    return lengths.cast(pl.Int64)


def utf16_length_value(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def fit(column: pl.Series, length: int) -> pl.Series:
    """Padded with spaces or cut, to exactly `length` code units. Null becomes spaces."""
    column = column.fill_null("")
    if not is_ascii(column) and column.str.contains(_TWO_UNITS).any():
        return pl.Series([fit_value(text, length) for text in column], dtype=pl.String)
    return column.str.slice(0, length).str.pad_end(length)


def fit_value(text: str | None, length: int) -> str:
    text = text or ""
    missing = length - utf16_length_value(text)
    if missing >= 0:
        return text + " " * missing
    # A character that the cut goes through gives way to a space, where Java writes "?".
    return fit_value(text.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore"), length)
