"""JDBC's escapes, such as `{d '2024-01-02'}`, which PostgreSQL's driver turns into SQL that the server knows."""

import re

from engine.connectors.databases.sql_text import SqlText

_WORDS = {"d": "DATE ", "t": "TIME ", "ts": "TIMESTAMP ", "escape": "ESCAPE ", "oj": ""}
_RENAMED = {
    "ceiling": "ceil",
    "char": "chr",
    "database": "current_database",
    "ifnull": "coalesce",
    "lcase": "lower",
    "log": "ln",
    "log10": "log",
    "substring": "substr",
    "truncate": "trunc",
    "ucase": "upper",
}
_DATE_PARTS = ("year", "quarter", "month", "week", "hour", "minute", "second")
# By name and number of arguments. The oddities are the driver's.
_REWRITTEN = {
    ("curdate", 0): "current_date",
    ("curtime", 0): "current_time",
    ("user", 0): "user",
    ("dayname", 1): "to_char({0}, 'Day')",
    ("monthname", 1): "to_char({0}, 'Month')",
    ("dayofmonth", 1): "extract(day from {0})",
    ("dayofweek", 1): "extract(dow from {0}) + 1",
    ("dayofyear", 1): "extract(doy from {0})",
    **{(part, 1): f"extract({part} from {{0}})" for part in _DATE_PARTS},
    ("length", 1): "length(rtrim({0}))",
    ("space", 1): "repeat(' ', {0})",
    ("locate", 2): "position({0} in {1})",
    ("locate", 3): "({2} * sign(position({0} in substr({1}, {2}))) + position({0} in substr({1}, {2})))",
    ("insert", 4): "overlay({0} placing {3} from {1} for {2})",
}


def without_escapes(sql: str, text: SqlText) -> str:
    """One that the driver does not know stays, for the server to complain of."""
    # The tokens of each brace that is open, after those outside any.
    levels: list[list[str]] = [[]]
    for kind, piece in text.pieces(sql):
        for token in filter(None, re.split(r"([{}(),])", piece) if kind == "code" else [piece]):
            if token == "{":
                levels.append([])
            elif token == "}" and len(levels) > 1:
                escape = _translated(levels.pop())
                levels[-1].append(escape)
            else:
                levels[-1].append(token)
    return "{".join(map("".join, levels))


def _translated(tokens: list[str]) -> str:
    body = "".join(tokens)
    if (word := re.match(r"[a-z]+\b", body, re.IGNORECASE)) and word[0].lower() in _WORDS:
        return _WORDS[word[0].lower()] + body[word.end() :]
    if (call := re.match(r"fn\s+(\w+)\s*\(", body, re.IGNORECASE)) and "(" in tokens:
        return _function(call[1].lower(), _arguments(tokens[tokens.index("(") + 1 :]))
    return f"{{{body}}}"


def _arguments(tokens: list[str]) -> list[str]:
    arguments, depth = [""], 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == "," and not depth:
            arguments.append("")
        elif depth >= 0:
            arguments[-1] += token
    return [each for each in arguments if each.strip()]


def _function(name: str, arguments: list[str]) -> str:
    if name == "concat":
        return f"({' || '.join(arguments)})"
    if name in ("timestampadd", "timestampdiff") and len(arguments) == 3:
        unit, first, second = arguments[0].strip().lower().removeprefix("sql_tsi_"), *arguments[1:]
        if name == "timestampdiff" and unit in ("second", "minute", "hour", "day"):
            return f"extract({unit} from ({second} - {first}))"
        if name == "timestampadd":
            step = "3 month" if unit == "quarter" else f"1 {unit}"
            return f"(({first}) * interval '{step}' + {second})"
    if template := _REWRITTEN.get((name, len(arguments))):
        return template.format(*arguments)
    return f"{_RENAMED.get(name, name)}({','.join(arguments)})"
