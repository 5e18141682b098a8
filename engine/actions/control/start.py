import calendar
import time
from datetime import datetime, timedelta
from enum import Enum

from engine.definitions.job_dates import DUE, date_variables, due_time
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


class Schedule(Enum):
    NONE = "0"
    INTERVAL = "1"
    DAILY = "2"
    WEEKLY = "3"
    MONTHLY = "4"


@options
class StartOptions:
    repeat: bool = False
    schedule: Schedule = tag("schedulerType", default=Schedule.NONE, label="Type")
    interval_seconds: str = tag("intervalSeconds", default="0", label="Interval in seconds")
    interval_minutes: str = tag("intervalMinutes", default="60", label="Interval in minutes")
    hour: str = "12"
    minutes: str = "0"
    # 0 is Sunday.
    week_day: str = tag("weekDay", default="1", label="Day of week")
    day_of_month: str = tag("DayOfMonth", default="1")
    skip_first_wait: bool = tag("doNotWaitOnFirstExecution", default=False, label="Do not wait at first execution")

    shown_first = ("repeat", "schedule")


class Start(Action[StartOptions]):
    title = "Start"
    category = "General"
    stays_inside = True
    evaluates = False

    @classmethod
    def describe(cls, options: StartOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        self.workflow.repeats = False
        if self.options.repeat and self.workflow.part:
            self.workflow.part.checkpoint.give_up(f"The workflow '{self.workflow.name}' repeats itself without end")
        if self.options.repeat and (self.workflow.rounds or not self.options.skip_first_wait):
            seconds = self._seconds_to_wait()
            if seconds > 0:
                self.log.basic(f"Sleeping: {int(seconds // 60)} minutes (sleep time={round(seconds * 1000)})")
                self.sleep(seconds)
        if self.options.repeat and due_time(self.workflow.variables):
            # It may go on for months, so each round has a date of its own.
            self.workflow.variables.update(date_variables(DUE, datetime.now().astimezone()))
        self.workflow.repeats = self.options.repeat
        return True

    def _seconds_to_wait(self) -> float:
        options = self.options
        if options.schedule is Schedule.NONE:
            return 0
        if options.schedule is Schedule.INTERVAL:
            minutes = self.number(options.interval_minutes, "The interval's minutes", blank=0)
            return minutes * 60 + self.number(options.interval_seconds, "The interval's seconds", blank=0)
        due = next_occurrence(
            datetime.now(),
            self.number(options.hour, "The hour", blank=0),
            self.number(options.minutes, "The minute", blank=0),
            week_day=self.number(options.week_day, "The day", blank=0) if options.schedule is Schedule.WEEKLY else None,
            month_day=self.number(options.day_of_month, "The day", blank=1)
            if options.schedule is Schedule.MONTHLY
            else None,
        )
        return due.timestamp() - time.time()


def next_occurrence(
    now: datetime, hour: int, minute: int, *, week_day: int | None = None, month_day: int | None = None
) -> datetime:
    """On the wall clock. A day that a month lacks means its last."""
    if not (0 <= hour <= 23 and 0 <= minute <= 59 and (month_day is None or 1 <= month_day <= 31)):
        raise HopError("The schedule's hour, minute or day is out of range")
    due = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
    while (
        due <= now
        or (week_day is not None and due.isoweekday() % 7 != week_day % 7)
        or (month_day is not None and due.day != min(month_day, calendar.monthrange(due.year, due.month)[1]))
    ):
        due += timedelta(days=1)
    return due
