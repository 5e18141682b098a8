"""The answer of /api/schedules/ID/waiting/."""

from rest_framework import serializers


class NeedSerializer(serializers.Serializer):
    schedule = serializers.IntegerField(source="upstream.pk")
    name = serializers.CharField(source="upstream.name")
    due_at = serializers.DateTimeField(allow_null=True, help_text="Null if it has no time on that day.")
    status = serializers.CharField(source="run.status", allow_null=True, help_text="Null if it has not run.")
    job = serializers.IntegerField(source="run.job", allow_null=True)


class AwaitedDateSerializer(serializers.Serializer):
    due_at = serializers.DateTimeField()
    needs = NeedSerializer(many=True)


class AwaitedFilesSerializer(serializers.Serializer):
    looked_at = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField(help_text="Why the last look failed. Empty if it did not.")
    waiting = serializers.IntegerField(help_text="Files that may still be growing, or find no room in the queue.")
    launched = serializers.IntegerField(help_text="Files that got a job, and are still there.")
    left_alone = serializers.IntegerField(help_text="Files that were there before the glob was saved.")
    next_names = serializers.ListField(child=serializers.CharField(), help_text="The first ten that wait.")


class AwaitedSerializer(serializers.Serializer):
    dates = AwaitedDateSerializer(many=True, help_text="For `after`: the next date, and recent ones that had no job.")
    files = AwaitedFilesSerializer(allow_null=True, help_text="For `on_file`.")
