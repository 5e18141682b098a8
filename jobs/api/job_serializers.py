"""What is sent to the jobs resource, and what it answers."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import ISO_8601, serializers

from jobs import limits
from jobs.api.fields import Id, ProjectReference, Strict
from jobs.fields import Level, Parameters, PoolNames
from jobs.models import LAUNCH_OPTIONS, Execution, Job, Status
from jobs.projects.addresses import read_branch
from jobs.queue.control import BULK_ACTIONS
from jobs.schedules.dates import launch_date


class LaunchSerializer(Strict, serializers.ModelSerializer):
    project = ProjectReference(required=False, help_text="Its id or name. Needed when there are several.")
    parameters = Parameters(required=False)
    log_level = Level(required=False)
    pools = PoolNames(required=False)
    due_at = serializers.CharField(required=False, help_text="Its date: a day or a time, in the server's zone.")
    branch = serializers.CharField(
        required=False, allow_null=True, help_text="For developers: it is fetched, and runs in a home of its own."
    )

    class Meta:
        model = Job
        fields = ["project", "branch", "due_at", *LAUNCH_OPTIONS]

    def validate_branch(self, name: str | None) -> str | None:
        return name and read_branch(name)

    def validate_due_at(self, text: str) -> datetime:
        return launch_date(text)


class WaitSerializer(serializers.Serializer):
    place = serializers.IntegerField(allow_null=True, help_text="1 is the next to start.")
    why = serializers.CharField()


class JobSerializer(serializers.ModelSerializer):
    """Give it `waits` and `retries` in its context."""

    parameters = serializers.DictField(source="shown_parameters", child=serializers.CharField())
    pools = PoolNames()
    duration_seconds = serializers.FloatField(allow_null=True)
    worker = serializers.CharField(source="worker_name")
    waiting = serializers.SerializerMethodField()
    retry = serializers.SerializerMethodField(help_text="The job that was queued because this one failed.")

    class Meta:
        model = Job
        fields = [
            *(
                "id",
                "status",
                "reason",
                "waiting",
                "paused",
                "held",
                "project",
                "commit",
                "branch",
                "draft",
                "kind",
                "name",
                *LAUNCH_OPTIONS,
            ),
            *("trigger", "started_by", "schedule", "due_at", "backfill"),
            *("origin", "continues", "attempt", "retry", "worker"),
            *("created_at", "not_before", "started_at", "ended_at", "duration_seconds", "usual_seconds"),
            *(
                "rows_written",
                "cpu_seconds",
                "peak_memory_bytes",
                "log_lines",
                "first_error_line",
                "executions_omitted",
            ),
            "datasets_omitted",
            *("failure_line", "failure_execution", "failure_step"),
        ]
        read_only_fields = fields

    @extend_schema_field(WaitSerializer(allow_null=True))
    def get_waiting(self, job: Job) -> dict[str, Any] | None:
        wait = self.context["waits"].get(job.pk)
        return vars(wait) if wait else None

    def get_retry(self, job: Job) -> int | None:
        retry = self.context["retries"].get(job.pk)
        return retry.pk if retry else None


class JobFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Status.choices, required=False)
    file = serializers.CharField(required=False)
    project = ProjectReference(required=False, help_text="Its id or name.")
    schedule = Id(required=False)
    parameter = serializers.CharField(
        required=False, trim_whitespace=False, help_text="NAME=value, as the job has it. Not a masked value."
    )
    since = serializers.DateTimeField(required=False, input_formats=[ISO_8601], help_text="Launched at or after.")
    until = serializers.DateTimeField(required=False, input_formats=[ISO_8601], help_text="Launched before.")


class AwaitSerializer(serializers.Serializer):
    wait = serializers.IntegerField(
        default=0, min_value=0, max_value=limits.WAIT_SECONDS, help_text="Seconds to wait for the job's end."
    )


class ContinueSerializer(Strict):
    latest = serializers.BooleanField(default=False, help_text="On the project's newest commit, not on the job's.")


class RelaunchSerializer(ContinueSerializer):
    parameters = Parameters(required=False, help_text="They are laid over the job's. A masked one keeps its value.")


class BulkSerializer(Strict):
    action = serializers.ChoiceField(BULK_ACTIONS)
    ids = serializers.ListField(child=Id(), min_length=1, max_length=limits.BULK_JOBS)


class BulkOutcomeSerializer(serializers.Serializer):
    done = serializers.ListField(child=serializers.IntegerField())
    launched = serializers.ListField(child=serializers.IntegerField())
    refused = serializers.DictField(child=serializers.CharField())


class LogWindowSerializer(serializers.Serializer):
    start = serializers.IntegerField(
        default=0, min_value=-(2**30), max_value=2**30, help_text="Lines count from 0; below 0, from the end."
    )
    lines = serializers.IntegerField(required=False, min_value=1, max_value=limits.LOG_LINES_AT_ONCE)


class LogSearchSerializer(serializers.Serializer):
    text = serializers.CharField(trim_whitespace=False, max_length=1000)
    start = serializers.IntegerField(default=0, min_value=0, max_value=2**30)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=limits.LOG_MATCHES)


class LogMatchSerializer(serializers.Serializer):
    line = serializers.IntegerField()
    text = serializers.CharField()


class LogMatchesSerializer(serializers.Serializer):
    results = LogMatchSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class SniffSerializer(Strict):
    transform = serializers.CharField(trim_whitespace=False, max_length=1000)
    execution = serializers.IntegerField(default=0, min_value=0, max_value=2**30)
    copy = serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=2**30)
    reading = serializers.BooleanField(default=False, help_text="The rows that it reads, not those that it writes.")
    rows = serializers.IntegerField(default=50, min_value=1, max_value=limits.SNIFFED_ROWS)
    seconds = serializers.IntegerField(default=2, min_value=0, max_value=limits.SNIFF_SECONDS)


class ExecutionSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="shown_status", help_text="In Hop's words.")

    class Meta:
        model = Execution
        fields = ["number", "uid", "parent_uid", "caller_id", "caller", "kind", "name", "status"]


class ExecutionDetailSerializer(ExecutionSerializer):
    snapshot = serializers.JSONField(source="shown_snapshot")

    class Meta(ExecutionSerializer.Meta):
        fields = [*ExecutionSerializer.Meta.fields, "snapshot"]
