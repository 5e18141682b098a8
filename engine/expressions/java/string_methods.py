"""The methods of String, and those of Apache Commons' StringUtils. library.py explains the keys."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from engine.errors import RowError
from engine.expressions.java_format import java_format, to_string
from engine.values import java_regex
from engine.values.compare import java_hash_value
from engine.values.field import Field
from engine.values.java_regex import compile_pattern
from engine.values.substrings import substring_value
from engine.values.text import CONTROLS_AND_SPACE, WHITESPACE, fold_case_value, utf16_length_value

_STROKED = str.maketrans("ŁłĐđƗɨᵻᶤᶧɄʉᵾᶶŦŧ", "LlDdIiIiIUuUuTt")


def _substring(text: str, start: int, end: int | None = None) -> str:
    length = utf16_length_value(text)
    if not 0 <= start <= (length if end is None else end) <= length:
        raise RowError(
            f"there is no part from {start} to {length if end is None else end} in a text of length {length}"
        )
    return substring_value(text, start, end)


def _in_units(text: str, position: int) -> int:
    return position if position < 0 else utf16_length_value(text[:position])


def _index_of(text: str, part: str, start: int = 0) -> int:
    return _in_units(text, text.find(part, len(substring_value(text, 0, max(start, 0)))))


def _compare(left: str, right: str) -> int:
    differences = (ord(a) - ord(b) for a, b in zip(left, right, strict=False) if a != b)
    return next(differences, len(left) - len(right))


def _equal_ignoring_case(left: str | None, right: str | None) -> bool:
    return left is right if left is None or right is None else fold_case_value(left) == fold_case_value(right)


def _is_blank(text: str | None) -> bool:
    return not (text or "").strip(WHITESPACE)


def _padding(text: str, size: int, filler: str) -> str:
    missing = max(size - utf16_length_value(text), 0)
    return ((filler or " ") * missing)[:missing]


def _lenient_substring(text: str, start: int, end: int | None = None) -> str:
    length = utf16_length_value(text)
    return substring_value(text, *slice(start, end).indices(length)[:2])


def _strip_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).translate(_STROKED)


def _with_turkish_i(text: str, locale_name: str, old: str, new: str) -> str:
    return text.translate(str.maketrans(old, new)) if locale_name.partition("_")[0] in ("tr", "az") else text


def _between(text: str, opening: str, closing: str) -> str | None:
    found = re.search(f"{re.escape(opening)}(.*?){re.escape(closing)}", text, re.DOTALL)
    return found[1] if found else None


def _null_safe(compute: Callable[..., Any], if_null: Any) -> Callable[..., Any]:
    return lambda *arguments: if_null if None in arguments else compute(*arguments)


def _null_for_null(compute: Callable[..., Any]) -> Callable[..., Any]:
    return lambda text, *rest: None if text is None else compute(text, *rest)


_NULL_FOR_NULL: dict[str, Callable[..., Any]] = {
    "trim(String?)": lambda text: text.strip(CONTROLS_AND_SPACE),
    "trimToNull(String?)": lambda text: text.strip(CONTROLS_AND_SPACE) or None,
    "strip(String? [String])": lambda text, letters=WHITESPACE: text.strip(letters),
    "stripStart(String? String?)": lambda text, letters: text.lstrip(WHITESPACE if letters is None else letters),
    "stripEnd(String? String?)": lambda text, letters: text.rstrip(WHITESPACE if letters is None else letters),
    "stripAccents(String?)": _strip_accents,
    "upperCase(String?)": str.upper,
    "lowerCase(String?)": str.lower,
    "capitalize(String?)": lambda text: text[:1].title() + text[1:],
    "reverse(String?)": lambda text: text[::-1],
    "repeat(String? int)": str.__mul__,
    "deleteWhitespace(String?)": lambda text: re.sub(f"[{WHITESPACE}]", "", text),
    "normalizeSpace(String?)": lambda text: re.sub(f"[{WHITESPACE}]+", " ", text).replace("\xa0", " ").strip(),
    "leftPad(String? int [String?|char])": lambda text, size, by=" ": _padding(text, size, by) + text,
    "rightPad(String? int [String?|char])": lambda text, size, by=" ": text + _padding(text, size, by),
    "left(String? int)": lambda text, count: substring_value(text, 0, max(count, 0)),
    "right(String? int)": lambda text, count: _lenient_substring(text, -count) if count > 0 else "",
    "substring(String? int [int])": _lenient_substring,
    "substringBefore(String? String)": lambda text, mark: text.partition(mark)[0] if mark else "",
    "substringAfter(String? String)": lambda text, mark: text.partition(mark)[2] if mark else text,
    "substringBeforeLast(String? String?)": lambda text, mark: text.rsplit(mark, 1)[0] if mark else text,
    "substringAfterLast(String? String?)": lambda text, mark: "".join(text.rsplit(mark, 1)[1:]) if mark else "",
    "substringBetween(String? String String)": _between,
    "remove(String? String|char)": lambda text, part: text.replace(part, ""),
    "removeStart(String? String)": str.removeprefix,
    "removeEnd(String? String)": str.removesuffix,
    "replace(String? String String)": lambda text, old, new: text.replace(old, new) if old else text,
}
STRING_METHODS: dict[str, Callable[..., Any]] = {
    "int String#length()": utf16_length_value,
    "boolean String#isEmpty()": lambda text: not text,
    "boolean String#isBlank()": _is_blank,
    "char String#charAt(int)": lambda text, position: _substring(text, position, position + 1),
    "String String#substring(int [int])": _substring,
    "int String#indexOf(String|char [int])": _index_of,
    "int String#lastIndexOf(String|char)": lambda text, part: _in_units(text, text.rfind(part)),
    "boolean String#contains(String)": str.__contains__,
    "boolean String#startsWith(String)": str.startswith,
    "boolean String#endsWith(String)": str.endswith,
    "boolean String#equalsIgnoreCase(String?)": _equal_ignoring_case,
    "int String#compareTo(String)": _compare,
    "int String#compareToIgnoreCase(String)": lambda a, b: _compare(fold_case_value(a), fold_case_value(b)),
    "int String#hashCode()": lambda text: java_hash_value(text, Field("text")),
    "String String#toUpperCase()": str.upper,
    "String String#toLowerCase()": str.lower,
    "String String#toUpperCase(Locale)": lambda text, name: _with_turkish_i(text, name, "iı", "İI").upper(),
    "String String#toLowerCase(Locale)": lambda text, name: _with_turkish_i(text, name, "İI", "iı").lower(),
    "String String#trim()": lambda text: text.strip(CONTROLS_AND_SPACE),
    "String String#strip()": lambda text: text.strip(WHITESPACE),
    "String String#stripLeading()": lambda text: text.lstrip(WHITESPACE),
    "String String#stripTrailing()": lambda text: text.rstrip(WHITESPACE),
    "String String#concat(String)": str.__add__,
    "String String#repeat(int)": str.__mul__,
    "String String#replace(String|char String|char)": str.replace,
    "boolean String#matches(String)": lambda text, pattern: bool(compile_pattern(pattern).fullmatch(text)),
    "boolean Pattern.matches(String String)": lambda pattern, text: bool(compile_pattern(pattern).fullmatch(text)),
    "String String#replaceAll(String String)": lambda text, old, new: java_regex.replace(
        compile_pattern(old), text, new
    ),
    "String String#replaceFirst(String String)": lambda text, old, new: java_regex.replace(
        compile_pattern(old), text, new, first_only=True
    ),
    "String[] String#split(String [int])": lambda text, by, limit=0: java_regex.split(compile_pattern(by), text, limit),
    "String String.new(String)": str,
    "String String.valueOf(Object?)": to_string,
    "String String.join(String String[])": lambda separator, parts: separator.join(map(to_string, parts)),
    "String String.join(String String?...)": lambda separator, *parts: separator.join(map(to_string, parts)),
    "String String.format(String Object[]|String[])": java_format,
    "String String.format(Locale String Object[]|String[])": lambda name, form, values: java_format(form, values, name),
    "String String.format(Locale String Object?...)": lambda name, form, *values: java_format(form, values, name),
    "String String.format(String Object?...)": lambda template, *values: java_format(template, values),
    # No expression can use a builder twice, so a text serves as one.
    "StringBuilder StringBuilder.new([String])": str,
    "StringBuilder StringBuffer.new([String])": str,
    "StringBuilder StringBuilder#append(Object?)": lambda text, value: text + to_string(value),
    "StringBuilder StringBuilder#reverse()": lambda text: text[::-1],
    "boolean Character.isDigit(char)": str.isdecimal,
    "boolean Character.isLetter(char)": str.isalpha,
    "String Character.toString(char)": str,
    "char Character.toUpperCase(char)": lambda letter: letter.upper()[0],
    "char Character.toLowerCase(char)": lambda letter: letter.lower()[0],
    "String HopFunctions.nvl(String? String?)": lambda text, fallback: text or fallback,
    "String Const.NVL(String? String?)": lambda text, fallback: text or fallback,
    "boolean StringUtils.isEmpty(String?)": lambda text: not text,
    "boolean StringUtils.isNotEmpty(String?)": bool,
    "boolean StringUtils.isBlank(String?)": _is_blank,
    "boolean StringUtils.isNotBlank(String?)": lambda text: not _is_blank(text),
    "boolean StringUtils.isNumeric(String?)": _null_safe(str.isdecimal, False),
    "boolean StringUtils.isAlpha(String?)": _null_safe(str.isalpha, False),
    "boolean StringUtils.equals(String? String?)": lambda left, right: left == right,
    "boolean StringUtils.equalsIgnoreCase(String? String?)": _equal_ignoring_case,
    "boolean StringUtils.contains(String? String?)": _null_safe(str.__contains__, False),
    "boolean StringUtils.containsIgnoreCase(String? String?)": _null_safe(
        lambda text, part: fold_case_value(part) in fold_case_value(text), False
    ),
    "boolean StringUtils.startsWith(String? String?)": _null_safe(str.startswith, False),
    "boolean StringUtils.endsWith(String? String?)": _null_safe(str.endswith, False),
    "int StringUtils.length(String?)": _null_safe(utf16_length_value, 0),
    "int StringUtils.countMatches(String? String?|char)": _null_safe(lambda t, part: t.count(part) if part else 0, 0),
    "String StringUtils.defaultString(String? [String?])": lambda text, fallback="": fallback if text is None else text,
    "String StringUtils.defaultIfEmpty(String? String?)": lambda text, fallback: text or fallback,
    "String StringUtils.defaultIfBlank(String? String?)": lambda text, fallback: fallback if _is_blank(text) else text,
    "String StringUtils.trimToEmpty(String?)": _null_safe(lambda text: text.strip(CONTROLS_AND_SPACE), ""),
    **{f"String StringUtils.{signature}": _null_for_null(compute) for signature, compute in _NULL_FOR_NULL.items()},
}
