"""What a user sets of a schedule. A key that is added here works in the REST API and in hopcontrol.yaml."""

from typing import Any

from rest_framework import serializers

from jobs.fields import Level, Moment, Parameters, PoolNames, ReceiverNames
from jobs.models import LAUNCH_OPTIONS, Schedule
from jobs.models.schedules import ALERT_SETTINGS
from jobs.schedules.events import EVENT_FIELDS
from jobs.schedules.timing import TIMING_FIELDS

KEYS = ("name", "enabled", *TIMING_FIELDS, *EVENT_FIELDS, "overlap", "catch_up", *LAUNCH_OPTIONS, *ALERT_SETTINGS)


# It makes no query, as `hopcontrol check` has no database. What a name stands for is looked up in editing.py.
class ScheduleKeys(serializers.ModelSerializer):
    parameters = Parameters(required=False)
    starts_at = Moment(required=False, allow_null=True, help_text="Intervals count from it. Empty for now.")
    log_level = Level(required=False)
    after = serializers.ListField(
        child=serializers.CharField(max_length=401), required=False, help_text="Schedules, as name or project/name."
    )
    pools = PoolNames(required=False)
    receivers = ReceiverNames(required=False, help_text="Who gets its alerts, beside its project's.")
    # The usual formats would take an offset, and drop it.
    finish_by = serializers.TimeField(
        input_formats=["%H:%M", "%H:%M:%S"],
        required=False,
        allow_null=True,
        help_text="Alert if it has not completed by this time of day, in its zone.",
    )

    class Meta:
        model = Schedule
        fields = list(KEYS)

    def to_representation(self, schedule: Schedule) -> dict[str, Any]:
        return super().to_representation(schedule) | {
            "parameters": schedule.shown_parameters,
            "on_file": schedule.shown_on_file,
        }
