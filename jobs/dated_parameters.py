"""A job's date within a parameter, such as `${Internal.HopControl.DueAt - 1 day | yyyy/MM/dd}`."""

import re
from datetime import UTC, datetime
from typing import Any

from dateutil.relativedelta import relativedelta

from engine.definitions.job_dates import DUE, PREFIX, date_variables
from engine.errors import DefinitionError
from jobs.errors import Refused

_REFERENCE = re.compile(
    rf"\$\{{(?P<name>{re.escape(PREFIX)}\w+)(?P<offsets>[^|}}]*)(?:\|(?P<mask>[^}}]*))?(?P<end>\}}?)"
)
_OFFSET = re.compile(r"\s*([+-])\s*([0-9]{1,6})\s*(minute|hour|day|week|month|year)s?\s*")
_NAMES = tuple(date_variables(DUE, None))


def with_dates(parameters: dict[str, str], due: datetime) -> dict[str, str]:
    """`due` is in the job's zone."""
    return {name: _filled(name, text, due) for name, text in parameters.items()}


def _filled(name: str, text: str, due: datetime) -> str:
    try:
        return _REFERENCE.sub(lambda reference: _value(reference, due), text)
    except (ValueError, OverflowError) as error:
        raise Refused(f"The date in the parameter {name} cannot be worked out: {error}", field="parameters") from None


def _value(reference: re.Match[str], due: datetime) -> str:
    name, offsets, mask = reference["name"], reference["offsets"].strip(), reference["mask"]
    if name not in _NAMES:
        if offsets or mask is not None:
            raise ValueError(f"only {' and '.join(_NAMES)} take an offset or a mask")
        return reference[0]
    if not reference["end"]:
        raise ValueError("its closing } is missing")
    if rest := _OFFSET.sub("", offsets):
        raise ValueError(
            f"'{rest[:50]}' is not an offset like '- 1 day'. The units are minutes, hours, days, weeks, months and "
            "years, and a mask goes after a |"
        )
    for sign, number, unit in _OFFSET.findall(offsets):
        due = _moved(due, int(sign + number), unit)
    return date_variables(DUE, due)[name] if mask is None else _formatted(due, mask.strip())


def _moved(moment: datetime, number: int, unit: str) -> datetime:
    """Minutes and hours are elapsed time. Longer units keep the time of day, and a day within its month."""
    amount: dict[str, Any] = {f"{unit}s": number}
    moved = (moment.astimezone(UTC) if unit in ("minute", "hour") else moment) + relativedelta(**amount)
    return moved.astimezone(UTC).astimezone(moment.tzinfo)


def _formatted(moment: datetime, mask: str) -> str:
    # These load Polars, which the service's own processes otherwise do without.
    from engine.values.date_mask import date_mask
    from engine.values.field import Field
    from engine.values.types import HopType

    if not mask:
        raise ValueError("the mask after its | is empty")
    field = Field("", mask=mask, date_locale="en_US", date_zone=str(moment.tzinfo))
    try:
        return date_mask(field, HopType.DATE).format(int(moment.timestamp()) * 1000)
    except DefinitionError as error:
        raise ValueError(str(error).removeprefix("Field '': ")) from None
