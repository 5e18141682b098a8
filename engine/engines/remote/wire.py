"""How Hop Server spells XML, dates and packed text. It needs no Polars, so a web process can afford it."""

import base64
import gzip
import io
import re
import zlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from xml.sax.saxutils import escape

from lxml import etree

from engine.errors import HopError

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
EXPORTED_METADATA = "metadata.json"

# A variable that lists the Hop Control services whose jobs wait for a run, so that none queues a run behind itself.
CALLERS = "Internal.HopControl.Callers"
# The result of a registration that a service's own job has sent.
SAME_SERVER = "SAME_SERVER"
# In the top run's `shared`: the `address`, `kind` and `name` of each run that may still go on at a server, by its id.
UNFINISHED_REMOTE_RUNS = "unfinished remote runs"

# Hop's client drops the line breaks of a reply before it parses it.
_LINE_BREAKS = {"\n": "&#10;", "\r": "&#13;"}
_DATE = "%Y/%m/%d %H:%M:%S.%f"
_COUNTERS = ("input", "output", "read", "written", "updated", "rejected", "deleted")


def to_xml(name: str, value: Any, indent: str = "") -> str:
    """A dict nests, a list repeats its tag, a bool is Y or N, and None is an empty tag."""
    if isinstance(value, list):
        return "".join(to_xml(name, item, indent) for item in value)
    if isinstance(value, dict):
        children = "".join(to_xml(child, item, indent + "  ") for child, item in value.items())
        return f"{indent}<{name}>\n{children}{indent}</{name}>\n"
    if value is None or value == "":
        return f"{indent}<{name}/>\n"
    text = ("Y" if value else "N") if isinstance(value, bool) else escape(str(value), _LINE_BREAKS)
    return f"{indent}<{name}>{text}</{name}>\n"


def editable(content: bytes) -> etree._Element:
    """For XML that `parse_xml` has accepted. Unlike its tree, this one can be written back whole."""
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def child_of(element: etree._Element, name: str) -> etree._Element | None:
    return next((child for child in element if child.tag.lower() == name), None)


def configuration_entry(kind: str) -> str:
    return f"__{kind}_execution_configuration__.xml"


def date_text(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds).strftime(_DATE)[:-3]


def seconds_of(date: str) -> float | None:
    try:
        return datetime.strptime(date, _DATE).timestamp()
    except ValueError:
        return None


def pack(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 3, mtime=0)).decode()


def unpack(text: str, what: str, most: int) -> bytes:
    try:
        with gzip.open(io.BytesIO(base64.b64decode(text))) as stream:
            content = stream.read(most + 1)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise HopError(f"{what} should be base64 of gzip: {error}") from None
    if len(content) > most:
        raise HopError(f"{what} unpacks to more than {most // 2**20} MB")
    return content


def wrapped(text: str) -> str:
    """It only looks like a CDATA section: Hop escapes it as any other text, and cuts both ends off unseen."""
    return f"<![CDATA[{text}]]>"


def unwrapped(text: str) -> str:
    return text.strip().removeprefix("<![CDATA[").removesuffix("]]>")


def result_tags(summary: Mapping[str, Any]) -> dict[str, Any]:
    """The children of a `<result>`, from `Result.summary()` and whatever else is known of the run or action."""
    return {
        **{f"lines_{name}": summary["lines"].get(name, 0) for name in _COUNTERS},
        "nr_errors": summary["errors"],
        "nr_files_retrieved": summary.get("files_retrieved", 0),
        "entry_nr": summary.get("depth", 0),
        "result": summary["success"],
        "exit_status": summary["exit_status"],
        "is_stopped": summary["stopped"],
        "log_channel_id": summary.get("channel"),
        "log_text": None,
        "elapsedTimeMillis": summary.get("milliseconds", 0),
        "executionId": None,
        "containerId": summary.get("container"),
    }
