"""The variables that tell a run which date it works for. docs/dates.md describes them."""

from collections.abc import Mapping
from datetime import datetime

from engine.errors import HopError

PREFIX = "Internal.HopControl."
DUE, PREVIOUS, LAST_SUCCESS = (f"{PREFIX}{which}Due" for which in ("", "Previous", "LastSuccess"))
# The file whose arrival launched it.
FILE = f"{PREFIX}File"


def date_variables(stem: str, moment: datetime | None) -> dict[str, str]:
    """In the moment's own zone. Both are empty where there is no such date."""
    return {
        f"{stem}At": moment.isoformat(timespec="seconds") if moment else "",
        f"{stem}Date": moment.date().isoformat() if moment else "",
    }


def dates_among(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in variables.items() if name.startswith((DUE, PREVIOUS, LAST_SUCCESS))}


def due_time(variables: Mapping[str, str]) -> datetime | None:
    """None outside a job, unless the user has set the variable."""
    text = variables.get(f"{DUE}At")
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise HopError(f"{DUE}At is '{text}', which is not a time like 2027-01-31T02:00:00+01:00") from None
