"""The Celery app. Its messages carry no state: each only says "look at the database"."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hopcontrol.settings")

app = Celery("hopcontrol", include=["jobs.tasks", "hopapi.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_default_queue="internal",
    task_routes={"jobs.tasks.look_at_queue": {"queue": "jobs"}},
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_enable_remote_control=False,
    # With any limit, the thread pool's late acknowledgements hold up the next message.
    worker_prefetch_multiplier=0,
    result_expires=None,
    beat_schedule={},
    beat_sync_every=10,
)
app.set_default()
