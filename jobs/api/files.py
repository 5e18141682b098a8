"""/api/projects/ID/files/PATH/: one pipeline or workflow, with its steps' settings and fields."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.models import Project
from jobs.projects.file_details import FileDetails
from jobs.queue.endings import room_to_wait


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def _ids() -> Any:
    return serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.IntegerField())


class StepSettingSerializer(serializers.Serializer):
    name = serializers.CharField()
    label = serializers.CharField(help_text="In the words of Hop's dialog.")  # type: ignore[assignment]
    kind = serializers.CharField(help_text="text, choice, group or list. A table is a list of groups.")
    text = serializers.CharField(help_text="With secrets masked.")
    language = serializers.CharField(help_text="Of code, such as sql.")
    is_default = serializers.BooleanField()
    is_tag = serializers.BooleanField(help_text="True if it is a tag as the file has it, and no known option.")
    parts = serializers.ListField(child=serializers.DictField(), help_text="Of a group or a list. Each is a setting.")
    left_out = serializers.IntegerField(help_text="How many parts or characters were cut off.")


class StreamFieldSerializer(serializers.Serializer):
    name = serializers.CharField()
    type = serializers.CharField(allow_null=True, help_text="Null if only a run or the database can tell.")
    length = serializers.IntegerField()
    precision = serializers.IntegerField()
    mask = serializers.CharField()


class StreamSerializer(serializers.Serializer):
    step = serializers.CharField(help_text="At its other end. Empty for any.")
    fields = StreamFieldSerializer(many=True)  # type: ignore[assignment]
    is_whole = serializers.BooleanField(help_text="False if it may have other fields.")


class StepDatasetSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="file, table or url.")
    name = serializers.CharField()


class StepSerializer(serializers.Serializer):
    name = serializers.CharField()
    type = serializers.CharField(help_text="Hop's plugin id.")
    title = serializers.CharField(help_text="What Hop calls the type.")
    description = serializers.CharField()
    runs = serializers.BooleanField(help_text="False if no enabled hop leads to it.")
    has_options = serializers.BooleanField(help_text="False if its settings are the file's tags as they are.")
    settings = StepSettingSerializer(many=True)
    inputs = StreamSerializer(many=True)
    outputs = StreamSerializer(many=True)
    failure = serializers.CharField(help_text="Why its fields could not be told.")
    reads = StepDatasetSerializer(many=True)
    writes = StepDatasetSerializer(many=True)
    calls = _texts(help_text="Paths, from the project's home if they lie there.")
    problems = _texts()
    warnings = _texts()


class FileParameterSerializer(serializers.Serializer):
    name = serializers.CharField()
    default = serializers.CharField()
    description = serializers.CharField()
    value = serializers.CharField(help_text="What it gets from a launch that leaves it out.")


class CallerSerializer(serializers.Serializer):
    path = serializers.CharField()
    step = serializers.CharField()


class FileDetailsSerializer(serializers.Serializer):
    path = serializers.CharField(source="file.path")
    kind = serializers.CharField(source="file.kind")
    name = serializers.CharField()
    description = serializers.CharField()
    commit = serializers.CharField(source="project.commit", help_text="Empty in a served folder.")
    failure = serializers.CharField(help_text="Why it cannot be read. It then has no steps.")
    problems = _texts(source="file.problems")
    warnings = _texts(source="file.warnings")
    parameters = FileParameterSerializer(many=True)
    callers = CallerSerializer(many=True)
    schedules = _ids()
    recent_jobs = _ids()
    steps = StepSerializer(many=True)


class FileView(APIView):
    read_role = InProject.VIEWER

    @extend_schema(responses=FileDetailsSerializer)
    def get(self, request: Request, project_id: int, path: str) -> Response:
        """As it is in service. Nothing runs, and no database is asked."""
        return _details(rights_of(request).get(Project, pk=project_id), path, asks_databases=False)


class FieldsView(APIView):
    read_role = change_role = InProject.DEVELOPER

    @extend_schema(request=None, responses=FileDetailsSerializer)
    def post(self, request: Request, project_id: int, path: str) -> Response:
        """The same, with the fields that each query's database tells. No row is read."""
        return _details(rights_of(request).get(Project, pk=project_id), path, asks_databases=True)


def _details(project: Project, path: str, *, asks_databases: bool) -> Response:
    with room_to_wait():
        return Response(FileDetailsSerializer(FileDetails(project, path, asks_databases=asks_databases)).data)
