"""A program that runs two schedulers, one of which is killed again and again, and prints what came of it."""

import json
import multiprocessing
import os
import random
import signal
import time
from datetime import timedelta
from itertools import count

import django

SECONDS, SCHEDULES_PER_SECOND = 3, 10


def main():
    django.setup()
    from django.db import connection
    from django.utils import timezone

    from hopcontrol.database import disconnect, prepare_database
    from jobs.models import Job, Project, Schedule, Skip
    from jobs.schedules.tick import launch_due, tick_for

    def schedule_until(fatal_statement):
        statements = count(1)

        def die_on_cue(execute, *arguments):
            if next(statements) == fatal_statement:
                os.kill(os.getpid(), signal.SIGKILL)
            return execute(*arguments)

        with connection.execute_wrapper(die_on_cue):
            tick_for(100)

    def start_scheduler(fatal_statement=None):
        scheduler = multiprocessing.get_context("fork").Process(
            target=schedule_until, args=[fatal_statement], daemon=True
        )
        scheduler.start()
        return scheduler

    prepare_database(first_user=False)
    alike = {"project": Project.objects.create(name="race"), "file": "a.hpl", "every": 1, "unit": "minutes"}
    # Once here, so that each new process need not load what a tick uses.
    Schedule.objects.create(name="first", next_run_at=timezone.now(), **alike)
    launch_due(timezone.now())
    Job.objects.all().delete()
    Schedule.objects.all().delete()

    start = timezone.now().replace(microsecond=0) + timedelta(seconds=1)
    # Every other one has also missed three occurrences.
    firsts = [
        start + timedelta(seconds=second, minutes=-3 * (number % 2))
        for second in range(SECONDS)
        for number in range(SCHEDULES_PER_SECOND)
    ]
    Schedule.objects.bulk_create(Schedule(name="one", starts_at=first, next_run_at=first, **alike) for first in firsts)
    disconnect()

    steady, kills = start_scheduler(), 0
    while timezone.now() < start + timedelta(seconds=SECONDS - 1):
        # A tick has about twenty statements.
        doomed = start_scheduler(fatal_statement=random.randint(1, 20))
        doomed.join(timeout=1)
        doomed.kill()
        kills += 1
    while Schedule.objects.filter(next_run_at__lt=start + timedelta(seconds=SECONDS)).exists():
        time.sleep(0.1)
    steady.kill()

    # Each schedule's occurrences, in minutes from its first.
    minutes = {schedule.pk: [] for schedule in Schedule.objects.order_by("id")}
    for job in Job.objects.all():
        minutes[job.schedule_id].append((job.due_at - job.schedule.starts_at).total_seconds() / 60)
    for skip in Skip.objects.all():
        first = (skip.first_due_at - skip.schedule.starts_at).total_seconds() / 60
        minutes[skip.schedule_id] += [first + more for more in range(skip.count)]
    delays = [(job.created_at - job.due_at).total_seconds() for job in Job.objects.filter(due_at__gte=start)]
    print(json.dumps({"kills": kills, "delays": delays, "minutes": [sorted(each) for each in minutes.values()]}))


if __name__ == "__main__":
    main()
