"""The shapes of a project, its settings and its connections in the REST API."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from engine.masking import MASK
from jobs.api.fields import Strict
from jobs.fields import Parameters, ReceiverNames
from jobs.models import DefinitionFile, Project, Repository
from jobs.models.masked_values import masked
from jobs.process.connections import database_types
from jobs.projects.broken_schedules import problems_of
from jobs.projects.configuring import configuration_problem
from jobs.projects.repositories import FIELDS, SECRET_FIELDS
from jobs.projects.run_configurations import values_that_run


class RepositorySerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Repository
        read_only_fields = ["synced_at", "sync_error", "next_sync_at"]
        fields = [*FIELDS, *read_only_fields]

    def to_representation(self, repository: Repository) -> dict[str, Any]:
        masked = {name: getattr(repository, name) and MASK for name in SECRET_FIELDS}
        return super().to_representation(repository) | masked


class ProjectSerializer(Strict, serializers.ModelSerializer):
    name = serializers.CharField(max_length=200, required=False, help_text="The repository's, if none is given.")
    repository = RepositorySerializer(help_text="Null for a served folder.")
    problems = serializers.SerializerMethodField(help_text="Of its hopcontrol.yaml, its files and its schedules.")
    receivers = ReceiverNames(required=False, help_text="Who gets its alerts.")
    fixed = ("id", "created_at", "folder")

    class Meta:
        model = Project
        read_only_fields = [
            "folder",
            "commit",
            "run_configurations",
            "declared_max_parallel",
            "declared_receivers",
            "created_at",
        ]
        fields = ["id", "name", "max_parallel", "receivers", "repository", "problems", *read_only_fields]

    def get_problems(self, project: Project) -> list[str]:
        return [*filter(None, [configuration_problem(project)]), *problems_of(project)]


class FileSerializer(serializers.ModelSerializer):
    class Meta:
        model = DefinitionFile
        fields = ["path", "kind", "name", "description", "parameters", "problems", "warnings"]

    def to_representation(self, file: DefinitionFile) -> dict[str, Any]:
        defaults = masked({each["name"]: each["default"] for each in file.parameters})
        values = masked(values_that_run(file, self.context["inspection"]))
        parameters = [
            each | {"default": defaults[each["name"]], "value": values[each["name"]]} for each in file.parameters
        ]
        return super().to_representation(file) | {"parameters": parameters}


class ObstacleSerializer(serializers.Serializer):
    summary = serializers.CharField()
    remedy = serializers.CharField(help_text="connection, prefix, variable or environment. Empty if no setting helps.")
    subject = serializers.CharField(help_text="The connection, prefix or variable to supply.")
    blocks = serializers.BooleanField()
    files = serializers.ListField(child=serializers.CharField())


class FindingsSerializer(serializers.Serializer):
    obstacles = ObstacleSerializer(many=True)
    notices = serializers.ListField(child=serializers.CharField(), help_text="What the last sync left out.")
    environment_files = serializers.ListField(child=serializers.CharField(), help_text="Those that can be chosen.")


class SettingsSerializer(Strict):
    environment_files = serializers.ListField(
        child=serializers.CharField(max_length=1000), help_text="Absolute, or from the project's home. The last wins."
    )
    environment_file = serializers.CharField(
        allow_blank=True, max_length=1000, help_text="The first of them. Another value here replaces them all."
    )
    variables = Parameters()
    secrets = Parameters()
    path_prefixes = Parameters(help_text="What each prefix is replaced by.")

    def to_representation(self, shown: dict[str, Any]) -> dict[str, Any]:
        return shown | {"environment_file": _first(shown["environment_files"])}

    def validate(self, changes: dict[str, Any]) -> dict[str, Any]:
        """An answer that is sent back has both keys, of which the one that was edited counts."""
        stored = self.context["environment_files"]
        files, file = changes.get("environment_files", stored), changes.pop("environment_file", _first(stored))
        if file in (_first(stored), _first(files)):
            return changes
        if files != stored:
            raise serializers.ValidationError({"environment_file": ["Change either this or environment_files."]})
        return changes | {"environment_files": [file] if file else []}


def _first(paths: list[str]) -> str:
    return paths[0] if paths else ""


class _Text(serializers.CharField):
    def __init__(self, default: str = "", **options: Any) -> None:
        super().__init__(allow_blank=True, default=default, max_length=2000, **options)


class ConnectionSerializer(Strict):
    name = serializers.CharField(max_length=200)
    type = serializers.ChoiceField(())
    host = _Text()
    port = _Text()
    database = _Text()
    username = _Text()
    password = _Text(MASK, trim_whitespace=False, help_text="Left out or masked, it stays as it is.")
    url = _Text(help_text="A JDBC URL, in place of the host, port and database.")

    def get_fields(self) -> dict[str, Any]:
        # Only now, since looking for plug-ins would slow the start.
        return super().get_fields() | {"type": serializers.ChoiceField(list(database_types()))}


@extend_schema_serializer(many=False)
class ConnectionListSerializer(serializers.Serializer):
    results = ConnectionSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class VersionSerializer(serializers.Serializer):
    version = serializers.CharField(help_text="Of the database's server.")


class WebhookSecretSerializer(serializers.Serializer):
    webhook_secret = serializers.CharField()
