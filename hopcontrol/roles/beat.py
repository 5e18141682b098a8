"""The clock of the internal tasks and of users' schedules. It keeps nothing that matters, so any signal may end it."""

import logging
import os
import signal
import time
from typing import Any

from celery.beat import ScheduleEntry, SchedulingError, Service
from django_celery_beat.schedulers import DatabaseScheduler

from hopcontrol.celery import app
from hopcontrol.roles.chores import keep_watch
from jobs.database import OUTAGE, drop_connections
from jobs.schedules.tick import tick_for
from jobs.worker.heartbeat_file import touch_heartbeat_file

logger = logging.getLogger(__name__)


class _Scheduler(DatabaseScheduler):
    # Its own would wait until the broker is back, and schedules need no broker.
    producer = None

    def apply_entry(self, entry: ScheduleEntry, producer: None = None) -> None:
        try:
            self.apply_async(entry, advance=False)
        except SchedulingError as error:
            logger.warning("%s", error)

    def tick(self, *arguments: Any, **options: Any) -> float:
        touch_heartbeat_file()
        # Where beat would sleep. A task each second would double what an idle service costs.
        # Never for no time at all, or tasks that a slow broker keeps overdue would crowd the schedules out.
        tick_for(max(super().tick(*arguments, **options) or 0, 0.01))
        return 0


def run() -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    app.loader.import_default_modules()
    keep_watch()
    while True:
        try:
            Service(app, scheduler_cls=_Scheduler).start()
        except OUTAGE as error:
            logger.warning("Beat must wait for the database: %s", error)
            drop_connections()
        time.sleep(1)
