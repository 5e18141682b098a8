"""Lays a step's settings out for templates/file/setting.html: code is highlighted, and like rows become a table."""

from functools import cache
from typing import Any

from django.utils.safestring import mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

Setting = dict[str, Any]

# How Hop saves a cell that was left empty.
_BLANK = ("", "-1")
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="code-")


def settings_context(settings: list[Setting]) -> dict[str, list[Setting]]:
    shown = [_laid_out(each) for each in settings]
    return {
        "settings": [each for each in shown if not each["is_default"]],
        "defaults": [each for each in shown if each["is_default"]],
    }


def _laid_out(setting: Setting) -> Setting:
    parts = [_laid_out(part) for part in setting["parts"]]
    text = setting["text"]
    is_block = bool(parts or "\n" in text.strip() or (setting["language"] and text))
    shown = setting | {"parts": parts, "is_block": is_block, "is_blank": _is_blank(setting)}
    if setting["kind"] == "text" and is_block:
        return shown | {"code": _highlighted(text, setting["language"])}
    return shown | _table(parts) if setting["kind"] == "list" and _are_like_rows(parts) else shown


def _is_blank(setting: Setting) -> bool:
    return setting["is_default"] and setting["text"] in _BLANK and not setting["parts"]


def _highlighted(code: str, language: str) -> str:
    """As HTML, in which Pygments has escaped the text."""
    return mark_safe(highlight(code, _lexer_of(language), _FORMATTER))


@cache
def _lexer_of(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return get_lexer_by_name("text")


def _are_like_rows(rows: list[Setting]) -> bool:
    shapes = {tuple(cell["label"] for cell in row["parts"]) for row in rows}
    is_flat = not any(cell["parts"] or "\n" in cell["text"].strip() for row in rows for cell in row["parts"])
    return is_flat and len(shapes) == 1 and all(shapes)


def _table(rows: list[Setting]) -> dict[str, list[Any]]:
    """Without the columns that no row fills."""
    columns = zip(*(row["parts"] for row in rows), strict=True)
    filled = [cells for cells in columns if not all(cell["is_blank"] for cell in cells)]
    return {"columns": [cells[0]["label"] for cells in filled], "rows": list(zip(*filled, strict=True))}
