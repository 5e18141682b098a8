"""The clock of the internal tasks. It keeps nothing that matters, so any signal may end it."""

import logging
import os
import signal
import time

from celery.beat import Service
from django_celery_beat.schedulers import DatabaseScheduler

from hopcontrol.celery import app
from jobs.outages import OUTAGE, drop_connections

logger = logging.getLogger(__name__)


def run() -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    app.loader.import_default_modules()
    while True:
        try:
            Service(app, scheduler_cls=DatabaseScheduler).start()
        except OUTAGE as error:
            logger.warning("Beat must wait for the database: %s", error)
            drop_connections()
        time.sleep(1)
