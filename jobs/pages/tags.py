"""Filters and tags that every template has, without loading them."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html

from jobs.access.rights import Rights
from jobs.models import Job, Project

register = template.Library()
_READ_CHARACTERS = 4000
# A step's name in a reason, or any long word.
_LONG_PART = re.compile(r"(?<=ction ').+?(?='[:,)])|(?<=ransform ').+?(?='[:,)])|\S{81,}")


@register.simple_tag
@cache
def icon(name: str) -> str:
    """One of the symbols of static/icons.svg."""
    return format_html('<svg class="i" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{round(seconds, 1):g} s"
    minutes, rest = divmod(round(seconds), 60)
    parts = {"min": minutes, "s": rest} if minutes < 60 else {"h": minutes // 60, "min": minutes % 60}
    return " ".join(f"{number} {unit}" for unit, number in parts.items() if number)


@register.filter
def moment(time: datetime | None) -> str:
    """As short as is clear today. The tooltip has all of it."""
    if time is None:
        return "–"
    local, today = timezone.localtime(time), timezone.localdate()
    if local.date() == today:
        shown = f"{local:%H:%M:%S}"
    else:
        shown = f"{local.day} {local:%b %H:%M}" if local.year == today.year else f"{local.day} {local:%b %Y %H:%M}"
    whole = f"{local:%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(), whole, shown)


@register.filter
def zoned(time: datetime, zone: tzinfo | None = None) -> str:
    """A moment that names its zone, which is the browser's unless one is given."""
    with timezone.override(zone or timezone.get_current_timezone()):
        return format_html("{} {}", moment(time), timezone.localtime(time).tzname())


@register.simple_tag
def other_date(job: Job) -> str:
    """A job's date on the clocks of its zone, unless the time of its launch says as much."""
    due, launched = job.due, timezone.localtime(job.created_at)
    if abs(launched - due) < timedelta(minutes=1) and (not job.time_zone or due.date() == launched.date()):
        return ""
    year = "" if due.year == launched.year else f" {due.year}"
    zone = "" if due.utcoffset() == timezone.localtime(due).utcoffset() else f" {due:%Z}"
    shown, whole = f"For {due.day} {due:%b}{year} {due:%H:%M}{zone}", f"Its date: {due:%Y-%m-%d %H:%M:%S} {due.tzinfo}"
    return format_html('<p class="help"><time datetime="{}" title="{}">{}</time></p>', due.isoformat(), whole, shown)


@register.filter
def gist(reason: str) -> str:
    """A few lines of it. Long names and paths give way first, so that its cause is among them."""
    return _shortened(_LONG_PART.sub(lambda part: _shortened(part[0], 60), reason[:_READ_CHARACTERS]), 360)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 2 // 3]}…{text[-length // 3 :]}"


@register.filter
def from_home(text: str, project: Project | None) -> str:
    """Shortens the project's paths in it, which would fill a line."""
    return text.replace(f"{project.home}/", "") if project else text


@register.filter
def acts_in(rights: Rights, project: Project | int | None) -> dict[str, bool]:
    """The `acts_as` for one row of a list."""
    return rights.acts_as(project)


@register.filter
def grouped(number: float) -> str:
    return f"{number:,.0f}"
