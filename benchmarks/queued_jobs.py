"""`queued_jobs LENGTH` copies a service's queued job until its queue is that long, and prints a claim's seconds."""

import os
import sys
import time
from statistics import median

import django

_CLAIMS = 50


def lengthen_the_queue(length: int) -> None:
    from jobs.models import Job, Trigger
    from jobs.queue.launching import enqueue_all, repeat_of

    first = Job.objects.get(pk=1)
    enqueue_all([repeat_of(first, trigger=Trigger.API) for _ in range(length - Job.objects.count())])


def seconds_to_claim() -> float:
    """With a free slot, and undone afterwards."""
    from django.db import transaction

    from jobs.models import Queue, Worker
    from jobs.queue.transitions import claim

    with transaction.atomic():
        Queue.objects.update(max_parallel=1)
        started = time.perf_counter()
        claim(Worker())
        transaction.set_rollback(True)
        return time.perf_counter() - started


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
    django.setup()
    lengthen_the_queue(int(sys.argv[1]))
    print(median(seconds_to_claim() for _ in range(_CLAIMS)))
