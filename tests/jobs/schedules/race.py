"""A program that has two schedulers tick for a while, kills one after the other, and prints what came of it."""

import json
import multiprocessing
import random
import time
from collections import deque
from datetime import timedelta

import django

SECONDS, SCHEDULES_PER_SECOND = 3, 10


def main():
    django.setup()
    from django.utils import timezone

    from hopcontrol.database import disconnect, prepare_database
    from jobs.models import Job, Project, Schedule, Skip
    from jobs.schedules.tick import launch_due, tick_for

    def start_scheduler():
        scheduler = multiprocessing.get_context("fork").Process(target=tick_for, args=[100], daemon=True)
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

    schedulers, kills = deque([start_scheduler(), start_scheduler()]), 0
    while timezone.now() < start + timedelta(seconds=SECONDS - 0.5):
        time.sleep(random.uniform(0.02, 0.4))
        schedulers.popleft().kill()
        schedulers.append(start_scheduler())
        kills += 1
    while Schedule.objects.filter(next_run_at__lt=start + timedelta(seconds=SECONDS)).exists():
        time.sleep(0.1)
    for scheduler in schedulers:
        scheduler.kill()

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
