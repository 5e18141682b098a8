"""The rules that name no time: `after` and `on_file`."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.text import get_text_list

from engine.masking import masked_value
from jobs import limits
from jobs.errors import Refused
from jobs.models import Schedule, When

EVENT_FIELDS = ("after", "when", "on_file", "settle_seconds")


@dataclass(frozen=True)
class Event:
    description: str

    def after(self, instant: int) -> Iterator[int]:
        return iter(())

    def words(self) -> str:
        return self.description


def event_of(schedule: Schedule) -> Event | None:
    """None unless it has `after` or `on_file`. Raises Refused, with the field that is wrong."""
    after = schedule.after
    if not after and schedule.when != When.SUCCEEDED:
        raise Refused("Only a schedule with after takes when", field="when")
    if not schedule.on_file and schedule.settle_seconds != limits.SETTLE_SECONDS:
        raise Refused("Only a schedule with on_file takes settle_seconds", field="settle_seconds")
    if not (after or schedule.on_file):
        return None
    if (after and schedule.on_file) or schedule.is_timed or schedule.unit or schedule.starts_at:
        raise Refused("Give only one of cron, every, after and on_file", field="after" if after else "on_file")
    return _after(after, schedule.when) if after else _on_file(schedule.on_file)


def _after(names: list[str], when: str) -> Event:
    if len(names) > limits.UPSTREAMS:
        raise Refused(f"A schedule can follow at most {limits.UPSTREAMS} others", field="after")
    if when == When.FAILED:
        return Event(f"After a failure of {get_text_list([*names], 'or')}")
    return Event(f"After {get_text_list([*names], 'and')}")


def _on_file(glob: str) -> Event:
    if not glob.isprintable():
        raise Refused("The glob holds a control character", field="on_file")
    if glob.endswith(("/", "\\")):
        raise Refused("The glob names a folder. Say which of its files, as in inbox/*.csv", field="on_file")
    return Event(f"For each file {masked_value(glob)}")
