"""Copies a service's queued job until its queue has this length: `queued_jobs LENGTH`."""

import os
import sys

import django


def lengthen_the_queue(length: int) -> None:
    from jobs.models import Job, Trigger
    from jobs.queue.launching import enqueue_all, repeat_of

    first = Job.objects.get(pk=1)
    enqueue_all([repeat_of(first, trigger=Trigger.API) for _ in range(length - Job.objects.count())])


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
    django.setup()
    lengthen_the_queue(int(sys.argv[1]))
