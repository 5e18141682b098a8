"""Line icons on a grid of 24, one for each of the engine's subjects and a few for single types."""

from functools import cache

from engine.runtime.plugin_ids import STEP_TYPES, known_types

_SHEET = "M7 3h7l4 4v14H6V3zM14 3v4h4"
_GRID = "M4 5h16v14H4zM4 10h16"

_BY_SUBJECT = {
    "control": "M12 3l9 9-9 9-9-9z",
    "database": "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
    "expressions": "M15 4c-3-1-4 1-4.5 4L9 17c-.5 3-2 4-4 3M7 10h7M15 13l5 6M20 13l-5 6",
    "external": "M3 5h18v14H3zM7 10l3 2.5L7 15M13 15h4",
    "fields": "M4 5h16v14H4zM9.5 5v14M14.5 5v14",
    "file_system": "M3 6h6l2 2h10v11H3z",
    "files": "M3 6h6l2 2h10v11H3z",
    "flow": "M4 12h15M14 7l5 5-5 5",
    "generate": "M4 6h16M4 12h8M4 18h8M18 12v7M14.5 15.5h7",
    "grouping": "M18 7V5H6l7 7-7 7h12v-2",
    "joins": "M15 12a6 6 0 1 0-12 0 6 6 0 0 0 12 0M21 12a6 6 0 1 0-12 0 6 6 0 0 0 12 0",
    "json": "M9 4C5 4 9 12 4 12c5 0 1 8 5 8M15 4c4 0 0 8 5 8-5 0-1 8-5 8",
    "nested": "M3 4h7v6H3zM14 14h7v6h-7zM6.5 10v7H14",
    "parquet": f"{_SHEET}M9.5 11v7M12 11v7M14.5 11v7",
    "reshaping": "M8 20V4M4 8l4-4 4 4M16 4v16M12 16l4 4 4-4",
    "routing": "M3 12h6l5-6h7M9 12l5 6h7M18 3l3 3-3 3M18 15l3 3-3 3",
    "spreadsheets": f"{_GRID}M4 14.5h16M10 5v14",
    "testing": "M9 3h6M10 3v7L5 20h14l-5-10V3M7.5 15h9",
    "text": "M5 7V5h14v2M12 5v14M9 19h6",
    "text_files": f"{_SHEET}M9 12h6M9 16h6",
    "xml": "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
}
_CLOCK = "M21 12a9 9 0 1 0-18 0 9 9 0 0 0 18 0M12 7v5l3 2"
_SPEECH = "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12h5"
_BY_TYPE = {
    "abort": "M8 3h8l5 5v8l-5 5H8l-5-5V8zM12 8v5M12 16v.2",
    "calculator": "M6 3h12v18H6zM9 7h6M9 12h.2M15 12h.2M9 17h.2M15 17h.2",
    "delay": _CLOCK,
    "filterrows": "M4 5h16l-6 8v6l-4-2v-4z",
    "sequence": "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
    "sortrows": "M4 6h9M4 12h6M4 18h3M18 5v14M15 16l3 3 3-3",
    "special": "M8 5l11 7-11 7z",
    "success": "M6 21V4h13l-3 4.5 3 4.5H6",
    "write_to_log": _SPEECH,
    "writetolog": _SPEECH,
}
_PLUG = "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4"
_UNKNOWN = "M5 5h14v14H5z"


@cache
def _subjects() -> dict[str, str]:
    # A place reads `engine.transforms.SUBJECT.module:Class`.
    places = known_types("action") | known_types("transform")
    return {plugin_id.lower(): place.split(".")[2] for plugin_id, place in places.items()}


def icon_of(plugin_id: str) -> str:
    """SVG path data."""
    name = plugin_id.lower()
    if name in _subjects():
        return _BY_TYPE.get(name) or _BY_SUBJECT.get(_subjects()[name], _UNKNOWN)
    return _PLUG if any(types.is_added(name) for types in STEP_TYPES.values()) else _UNKNOWN
