from rest_framework import serializers

from jobs.models import DatasetKind, Flow, JobDataset, Status


class FlowSerializer(serializers.ModelSerializer):
    class Meta:
        model = Flow
        fields = ["project", "file", "step", "source", "source_column", "target", "target_column"]


class JobDatasetSerializer(serializers.ModelSerializer):
    class Meta:
        model = JobDataset
        fields = ["job", "file", "step", "dataset", "kind", "writes", "rows", "namespace", "full_name"]


class LastWriteSerializer(JobDatasetSerializer):
    status = serializers.ChoiceField(Status.choices, source="job.status")
    ended_at = serializers.DateTimeField(source="job.ended_at", allow_null=True)

    class Meta(JobDatasetSerializer.Meta):
        fields = [*JobDatasetSerializer.Meta.fields, "status", "ended_at"]


class GapSerializer(serializers.Serializer):
    file = serializers.CharField()
    cause = serializers.CharField()


class LineageStateSerializer(serializers.Serializer):
    project = serializers.IntegerField(source="project.pk")
    is_behind = serializers.BooleanField(help_text="The lineage is of earlier files or settings, or there is none yet.")
    failure = serializers.CharField(help_text="Why there is none.")
    gaps = GapSerializer(many=True, help_text="What could not be followed.")


class NodeSerializer(serializers.Serializer):
    dataset = serializers.CharField()
    column = serializers.CharField(help_text="Blank for the whole dataset.")


class NameMatchSerializer(NodeSerializer):
    project = serializers.IntegerField(source="project_id")
    kind = serializers.ChoiceField(DatasetKind.choices)


class SettingMatchSerializer(serializers.Serializer):
    project = serializers.IntegerField(source="project_id")
    file = serializers.CharField()
    step = serializers.CharField()
    setting = serializers.CharField()
    before = serializers.CharField()
    match = serializers.CharField()
    after = serializers.CharField()


class MatchesSerializer(serializers.Serializer):
    datasets = NameMatchSerializer(many=True)
    columns = NameMatchSerializer(many=True)
    settings = SettingMatchSerializer(many=True)
    has_more = serializers.BooleanField()
    states = LineageStateSerializer(many=True)


class LinkSerializer(serializers.Serializer):
    source = NodeSerializer()  # type: ignore[assignment]
    target = NodeSerializer()
    file = serializers.CharField()
    step = serializers.CharField()


class GraphSerializer(serializers.Serializer):
    upstream = NodeSerializer(many=True, help_text="What feeds it, the nearest first.")
    downstream = NodeSerializer(many=True, help_text="What depends on it, the nearest first.")
    links = LinkSerializer(many=True)
    cut_off = NodeSerializer(many=True, help_text="Ask for these to see what lies past the limits.")


class AccessingStepSerializer(serializers.Serializer):
    file = serializers.CharField()
    step = serializers.CharField()
    callers = serializers.ListField(child=serializers.CharField(), help_text="The files that run this file.")


class DatasetLineageSerializer(NodeSerializer):
    kind = serializers.ChoiceField(DatasetKind.choices)
    columns = serializers.ListField(child=serializers.CharField())
    graph = GraphSerializer()
    writers = AccessingStepSerializer(many=True)
    readers = AccessingStepSerializer(many=True)
    last_write = LastWriteSerializer(allow_null=True)
    known_as = serializers.ListField(child=serializers.CharField(), help_text="Names with wildcards that stand for it.")
    state = LineageStateSerializer()
