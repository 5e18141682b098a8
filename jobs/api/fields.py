"""Serializer parts that several resources share."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers

from jobs.access import intents
from jobs.models import LOG_LEVELS, Project
from jobs.models.options import validate_parameters

LARGEST_ID = 2**63 - 1
IDEMPOTENCY_KEY = OpenApiParameter(
    intents.HEADER, str, "header", description="Any text. Sent again, it gives what the first request made."
)


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


class Strict(serializers.Serializer):
    """Refuses a key that it does not know, so that a misspelt option never passes for its default."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise serializers.ValidationError({"non_field_errors": [f"{ascii(unknown[0])} is not one of: {known}."]})
        return super().to_internal_value(data)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class ProjectReference(serializers.Field):
    """A project's id, or its name."""

    def to_internal_value(self, data: Any) -> Project:
        text = serializers.CharField(max_length=200).run_validation(data)
        by_id = Project.objects.filter(pk=text).first() if text.isascii() and text.isdigit() else None
        if project := by_id or Project.objects.filter(name=text).first():
            return project
        raise serializers.ValidationError(f"There is no project '{text}'.")

    def to_representation(self, project: Project) -> int:
        return project.pk


class Parameters(serializers.DictField):
    def __init__(self, **options: Any) -> None:
        child = serializers.CharField(allow_blank=True, trim_whitespace=False)
        super().__init__(child=child, validators=[validate_parameters], **options)


class Level(serializers.ChoiceField):
    """In any letter case."""

    def __init__(self, **options: Any) -> None:
        super().__init__(LOG_LEVELS, allow_blank=True, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data).capitalize())
