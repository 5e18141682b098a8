"""Two daily schedules of different projects that are backfilled again and again, and those that run after them."""

from collections import Counter
from datetime import date, timedelta

from tests.drill import marks
from tests.drill.evidence import at
from tests.drill.limits import LIMITED_PROJECT, MAIN_PROJECT

_FIRST_DAY = date(2020, 1, 1)
# Each with its time of day, its backfills' limit and its options.
_UPSTREAMS = {
    "Extract": ("01:00", 2, {"project": MAIN_PROJECT, "parameters": {"TICKS": "4", "MISBEHAVIOUR": "dislikes-days"}}),
    "Count": ("02:30", 1, {"project": LIMITED_PROJECT, "pools": ["wide"], "retries": 1, "retry_delay_seconds": 0}),
}
_FOLLOWERS = {
    "Report": {"after": ["Extract", f"{LIMITED_PROJECT}/Count"], "overlap": "allow"},
    "Mend": {"after": ["Extract"], "when": "failed"},
}


class Backfills:
    def __init__(self, client, form):
        self._client, self._days = client, form.backfilled_days
        self._next_day = _FIRST_DAY
        self._schedules = {}
        # Each as the service last described it, with its schedule's name and the dates that were asked for.
        self.started = []

    def add_schedules(self):
        for name, (time_of_day, _, options) in _UPSTREAMS.items():
            cron = "{1} {0} * * *".format(*time_of_day.split(":"))
            self._add(name, cron=cron, time_zone="UTC", enabled=False, **options)
        for name, options in _FOLLOWERS.items():
            self._add(name, project=MAIN_PROJECT, **options)

    def keep_going(self):
        self.look()
        if all(each["ended_at"] for each in self.started):
            days = [self._next_day + timedelta(step) for step in range(self._days)]
            self._next_day += timedelta(self._days)
            for name, (time_of_day, most, _) in _UPSTREAMS.items():
                asked = {"from": str(days[0]), "to": str(days[-1]), "max_parallel": most}
                backfill = self._client.api("POST", f"schedules/{self._schedules[name]}/backfill/", **asked)
                self.started.append(backfill | {"name": name, "dates": [at(f"{day}T{time_of_day}Z") for day in days]})

    def look(self):
        for backfill in self.started:
            if not backfill["ended_at"]:
                backfill |= self._client.api("GET", f"backfills/{backfill['id']}/")

    def _add(self, name, **options):
        self._schedules[name] = self._client.api("POST", "schedules/", name=name, file=marks.FILE, **options)["id"]


def a_backfill_runs_each_date_once_oldest_first_and_within_its_limit(seen):
    if not seen.backfills:
        yield "None was started"
    for backfill in seen.backfills:
        name, jobs = f"Backfill {backfill['id']}", seen.jobs_with(backfill=backfill["id"])
        firsts = sorted((job for job in jobs if job["attempt"] == 1), key=lambda job: job["id"])
        if [at(job["due_at"]) for job in firsts] != backfill["dates"]:
            yield f"{name} ran these dates: {[job['due_at'] for job in firsts]}"
        if (peak := seen.most_at_once(jobs)) > backfill["max_parallel"]:
            yield f"{name} ran {peak} jobs at once"
        if not backfill["ended_at"] or +Counter(backfill["counts"]) != Counter(_outcomes(jobs).values()):
            yield f"{name} is {backfill['status']}, with {backfill['counts']}"


def a_follower_runs_once_for_each_date_and_only_after_its_upstreams(seen):
    upstreams = {name: seen.jobs_with(schedule=seen.schedule_ids[name]) for name in _UPSTREAMS}
    extracts, counts = _outcomes(upstreams["Extract"]), _outcomes(upstreams["Count"])
    extracted = {_day(due) for due, status in extracts.items() if status == "completed"}
    owed = {
        "Report": [due for due, status in counts.items() if status == "completed" and _day(due) in extracted],
        "Mend": [due for due, status in extracts.items() if status == "failed"],
    }
    for name, dates in owed.items():
        jobs = seen.jobs_with(schedule=seen.schedule_ids[name])
        launched = Counter(at(job["due_at"]) for job in jobs)
        if not dates or launched != Counter(dates):
            yield f"{name} lacks {(Counter(dates) - launched).total()} of {len(dates)} jobs, and has {len(jobs)}"
        followed = [job for each in _FOLLOWERS[name]["after"] for job in upstreams[each.rpartition("/")[2]]]
        for job in jobs:
            ends = [each["ended_at"] for each in followed if _day(at(each["due_at"])) == _day(at(job["due_at"]))]
            if not all(end and at(end) <= at(job["created_at"]) for end in ends):
                yield f"Job {job['id']} was launched before its upstreams had ended"


def _outcomes(jobs):
    """How the last job of each date ended."""
    return {at(job["due_at"]): job["status"] for job in sorted(jobs, key=lambda job: job["id"])}


def _day(moment):
    return moment // 86_400
