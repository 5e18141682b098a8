import random
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim

from jobs.errors import Refused
from jobs.models import Schedule
from jobs.schedules.timing import in_words, occurrences, rule_of

PARIS = ZoneInfo("Europe/Paris")
# The evenings before 02:00 becomes 03:00, and before 03:00 becomes 02:00.
SPRING, AUTUMN = datetime(2027, 3, 27, 23, tzinfo=PARIS), datetime(2027, 10, 30, 23, tzinfo=PARIS)


def runs(after, count, **timing):
    return list(islice(occurrences(Schedule(**{"time_zone": "Europe/Paris"} | timing), after), count))


def clock(times):
    return [f"{each.astimezone(PARIS):%d %H:%M %Z}" for each in times]


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", SPRING, ["28 03:00 CEST", "29 02:30 CEST"]),
        ("0,30 2,3 * * *", SPRING, ["28 03:00 CEST", "28 03:30 CEST", "29 02:00 CEST"]),
        ("30 * * * *", SPRING + timedelta(hours=2), ["28 01:30 CET", "28 03:30 CEST"]),
        ("30 2 * * *", AUTUMN, ["31 02:30 CEST", "01 02:30 CET"]),
        ("30 2 * * *", datetime(2027, 10, 31, 2, 10, fold=1, tzinfo=PARIS), ["01 02:30 CET"]),
        ("*/30 * * * *", AUTUMN + timedelta(hours=3), ["31 02:30 CEST", "31 02:00 CET", "31 02:30 CET"]),
        ("0 0 13 * 5", datetime(2027, 1, 7, tzinfo=PARIS), ["08 00:00 CET", "13 00:00 CET", "15 00:00 CET"]),
        ("0 0 30 2 mon", datetime(2027, 1, 7, tzinfo=PARIS), ["01 00:00 CET", "08 00:00 CET"]),
        ("0 5-5 * * SAT-SUN", SPRING, ["28 05:00 CEST", "03 05:00 CEST"]),
        (" @Daily ", SPRING, ["28 00:00 CET", "29 00:00 CEST"]),
    ],
)
def test_cron_runs_a_fixed_time_once_and_keeps_a_rhythm_when_the_clocks_change(cron, after, expected):
    assert clock(runs(after, len(expected), cron=cron)) == expected


def test_a_day_that_has_no_midnight_starts_at_one():
    one_o_clock, alike = datetime(2027, 9, 5, 4, tzinfo=UTC), {"time_zone": "America/Santiago"}
    for cron in ("0 0 * * sun", "* 0-2 * * sun"):
        assert runs(one_o_clock - timedelta(days=2), 1, cron=cron, **alike) == [one_o_clock]


def random_field(choose, lowest, highest):
    low, high = sorted(choose.choices(range(lowest, highest + 1), k=2))
    step = choose.randint(1, 7)
    return choose.choice(["*", f"*/{step}", f"{low}", f"{low},{high}", f"{low}-{high}", f"{low}-{high}/{step}"])


# Clock changes at 02:00, at midnight, and just before it. The simulation is an hour out on a day with no midnight.
@pytest.mark.parametrize(
    ("zone", "days"),
    [
        ("Europe/Paris", [(3, 27), (10, 30)]),
        ("America/Havana", [(11, 6)]),
        ("America/Santiago", [(4, 3)]),
        ("America/Nuuk", [(3, 27), (10, 30)]),
    ],
)
def test_cron_agrees_with_a_simulation_of_debians_cron(zone, days):
    choose = random.Random(zone)
    for number in range(80):
        times = f"{random_field(choose, 0, 59)} {random_field(choose, 0, choose.choice([3, 23]))}"
        dates = f"{random_field(choose, 1, 29)} {random_field(choose, 1, 12)} {random_field(choose, 0, 7)}"
        cron = f"{times} {dates if number % 2 else '* * *'}"
        after = datetime(2027, *choose.choice(days), 21, tzinfo=ZoneInfo(zone))
        # It repeats the moment to which several times in a missing hour fall.
        expected = list(dict.fromkeys(each.astimezone(UTC) for each in islice(CronSim(cron, after), 12)))
        assert runs(after, len(expected), cron=cron, time_zone=zone) == expected, cron


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (datetime(2027, 3, 24, 9, tzinfo=PARIS), ["26 09:00 CET", "28 09:00 CEST", "30 09:00 CEST"]),
        (datetime(2027, 3, 24, 2, 30, tzinfo=PARIS), ["26 02:30 CET", "28 03:00 CEST", "30 02:30 CEST"]),
        (datetime(2027, 10, 27, 2, 30, tzinfo=PARIS), ["29 02:30 CEST", "31 02:30 CEST", "02 02:30 CET"]),
    ],
)
def test_days_keep_their_time_of_day_when_the_clocks_change(start, expected):
    found = runs(start, 3, every=2, unit="days", starts_at=start)
    assert clock(found) == expected
    assert [runs(each, 1, every=2, unit="days", starts_at=start)[0] for each in found[:2]] == found[1:]


@pytest.mark.parametrize("start", [SPRING, AUTUMN])
def test_hours_are_elapsed_time_when_the_clocks_change(start):
    found = runs(start, 6, every=1, unit="hours", starts_at=start)
    assert {later - earlier for earlier, later in pairwise(found)} == {timedelta(hours=1)}


def test_an_interval_counts_from_its_start_whenever_it_is_asked():
    start = datetime(2027, 1, 1, tzinfo=UTC)
    timing = {"every": 7, "unit": "minutes", "starts_at": start}
    assert runs(start - timedelta(days=9), 1, **timing) == [start]
    assert runs(start + timedelta(minutes=700_000, seconds=1.9), 1, **timing) == [start + timedelta(minutes=700_007)]


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("* * * * *", "Every minute"),
        ("*/45 * * * *", "Every hour, at minutes 0 and 45"),
        ("30 */2 * * *", "Every 2 hours, at minute 30"),
        ("*/15 9-17 * * mon-fri", "Every 15 minutes of hours 9 to 17, on Monday to Friday"),
        ("0 8-18 * jan-mar,dec *", "At minute 0 of hours 8 to 18, in January to March and December"),
        ("30 2,14 * * *", "At 02:30 and 14:30, every day"),
        ("0 0 13 * 5", "At 00:00, on day 13 of the month and also on Friday"),
        ("0 0 */15 * 6,7", "At 00:00, on day 1, 16 and 31 of the month if that is a Saturday or Sunday"),
        ("0 0 1,L * 0-7", "At 00:00, every day"),
        ("0 0 1,L * *", "At 00:00, on day 1 and the last day of the month"),
    ],
)
def test_an_expression_is_said_in_words(cron, words):
    assert in_words(Schedule(cron=cron)) == words


@pytest.mark.parametrize(
    ("timing", "field", "message"),
    [
        ({"cron": "* * * * * *"}, "cron", "has 5 fields"),
        ({"cron": "60 * * * *"}, "cron", "'60' is no minute: use 0 to 59"),
        ({"cron": "*/0 * * * *"}, "cron", "is no minute"),
        ({"cron": "0 R * * *"}, "cron", "'R' is no hour"),
        ({"cron": "0 0 0 * *"}, "cron", "is no day of month"),
        ({"cron": "0 0 * mon *"}, "cron", "is no month"),
        ({"cron": "0 0 * * 8"}, "cron", "is no day of week"),
        ({"cron": "0 0 30 2 *"}, "cron", "never comes"),
        ({"cron": "@daily", "every": 1}, "cron", "not both"),
        ({"cron": "@daily", "time_zone": "Paris"}, "time_zone", "'Paris' is not a time zone"),
        ({}, "every", "Give a cron expression, an interval"),
        ({"every": 5}, "unit", "minutes, hours, days"),
        ({"every": 5, "unit": "days", "starts_at": datetime(9999, 1, 1, tzinfo=UTC)}, "starts_at", "2999"),
    ],
)
def test_a_bad_timing_is_refused_with_its_cause(timing, field, message):
    with pytest.raises(Refused, match=message) as refusal:
        rule_of(Schedule(**timing))
    assert refusal.value.field == field
