"""A result as Hop's JSON has it. Its rows and files are kept in the form of the XML, and are converted here."""

import base64
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from engine.engines.remote.wire import seconds_of, unpack
from engine.locations import LocalLocation
from jobs import limits

_TRIMS = ("none", "left", "right", "both")


def date_text(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "+0000")


def result_object(summary: dict[str, Any], contents: dict[str, Any]) -> dict[str, Any]:
    counters = ("input", "output", "updated", "read", "written", "deleted", "rejected")
    files = contents.get("result-file", {}).get("result-file", [])
    return {
        "nrErrors": summary["errors"],
        **{f"nrLines{name.capitalize()}": summary["lines"].get(name, 0) for name in counters},
        "nrFilesRetrieved": summary.get("files_retrieved", 0),
        "result": summary["success"],
        "entryNr": summary.get("depth", 0),
        "exitStatus": summary["exit_status"],
        "rows": _rows(contents["result-rows"]) if contents.get("result-rows") else [],
        "resultFiles": {file["file"]: _file(file) for file in files},
        "stopped": summary["stopped"],
        "bytesReadThisAction": 0,
        "bytesWrittenThisAction": 0,
        "logChannelId": summary.get("channel"),
        "logText": None,
        "elapsedTimeMillis": summary.get("milliseconds", 0),
        "executionId": None,
        "containerId": summary.get("container"),
    }


def files_among(contents: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The contents of an action's result, which has no rows. Only the run's own result knows more than files' names."""
    files = contents.get("result-file", {}).get("result-file", [])
    wanted = {name if "://" in name else LocalLocation(name).uri for name in names} if files else set()
    return {"result-file": {"result-file": [file for file in files if file["file"] in wanted]}}


def _file(tags: dict[str, Any]) -> dict[str, Any]:
    return {
        "originParent": tags["parentorigin"],
        "origin": tags["origin"],
        "comment": tags["comment"],
        "timestamp": date_text(seconds_of(tags["timestamp"])),
        "typeCode": tags["type"],
    }


def _epoch_milliseconds(text: str) -> int | str:
    """A year that Python's calendar lacks stays text."""
    seconds = seconds_of(text[: len("yyyy/MM/dd HH:mm:ss.SSS")])
    return text if seconds is None else round(seconds * 1000)


_VALUES: dict[str, Callable[[str], Any]] = {
    "Integer": int,
    "Number": float,
    "BigNumber": Decimal,
    "Boolean": lambda text: text == "true",
    "Date": _epoch_milliseconds,
    "Timestamp": _epoch_milliseconds,
    "Binary": lambda text: base64.b64encode(unpack(text, "A binary value", limits.HANDBACK_BYTES)).decode(),
}


def _rows(tags: dict[str, Any]) -> list[dict[str, Any]]:
    fields = tags["row-meta"]["value-meta"]
    layout = {"valueMetaList": [_field(field) for field in fields]}
    readers = [_VALUES.get(field["type"], str) for field in fields]
    return [
        {
            "rowMeta": layout,
            "data": [
                None if text is None else read(text) for read, text in zip(readers, row["value-data"], strict=True)
            ],
        }
        for row in tags["row-data"]
    ]


def _field(tags: dict[str, Any]) -> dict[str, Any]:
    from engine.values.types import HopType  # which loads Polars

    return {
        "name": tags["name"],
        "length": tags["length"],
        "precision": tags["precision"],
        "type": HopType(tags["type"]).id,
        "trimType": _TRIMS.index(tags["trim_type"]),
        "roundingType": None,
        "storageType": 0,
        "conversionMask": tags["conversion_Mask"],
        "stringEncoding": None,
        "decimalSymbol": tags["decimal_symbol"] or None,
        "groupingSymbol": tags["grouping_symbol"] or None,
        "currencySymbol": tags["currency_symbol"] or None,
        "collatorStrength": tags["collator_strength"],
        "caseInsensitive": tags["case_insensitive"],
        "collatorDisabled": tags["collator_disabled"],
        "sortedDescending": tags["sort_descending"],
        "outputPaddingEnabled": tags["output_padding"],
        "largeTextField": False,
        "collatorLocale": tags["date_format_locale"],
        "dateFormatLocale": tags["date_format_locale"],
        "dateFormatTimeZone": tags["date_format_timezone"],
        "dateFormatLenient": tags["date_format_lenient"],
        "lenientStringToNumber": tags["lenient_string_to_number"],
        "ignoreWhitespace": False,
    }
