"""Serializer parts that several resources share."""

from collections.abc import Iterable, Mapping
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from jobs.access import intents
from jobs.access.rights import rights_of
from jobs.models import Project

LARGEST_ID = 2**63 - 1
IDEMPOTENCY_KEY = OpenApiParameter(
    intents.HEADER, str, "header", description="Any text. Sent again, it gives what the first request made."
)


def validated(
    serializer: type[serializers.Serializer], data: Any, request: Request | None = None, **options: Any
) -> dict[str, Any]:
    """A serializer that names a project needs the `request`."""
    checked = serializer(data=data, context={"request": request, **options.pop("context", {})}, **options)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


def unknown_name(name: str, known: Iterable[str]) -> serializers.ValidationError:
    names = ", ".join(known)
    complaint = f"is not one of: {names}" if names else "is not known. This call takes none"
    return serializers.ValidationError({"non_field_errors": [f"{ascii(name)} {complaint}."]})


class Strict(serializers.Serializer):
    """Refuses a key that would have no effect, so that a misspelt option never passes for its default."""

    # The read-only keys that never change. Any other may have, since the client read it.
    fixed: tuple[str, ...] = ("id", "created_at")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            writable = [name for name, field in self.fields.items() if not field.read_only]
            if unknown := sorted(data.keys() - self.fields.keys()):
                raise unknown_name(unknown[0], writable)
            self._refuse_read_only_changes(data, writable)
        return super().to_internal_value(data)

    def must_match(self, data: Mapping[str, Any], current: Mapping[str, Any]) -> Iterable[str]:
        """The keys that cannot be merely out of date, where `data` is an earlier answer that was sent back."""
        return self.fixed

    def _refuse_read_only_changes(self, data: Mapping[str, Any], writable: list[str]) -> None:
        names = data.keys() - writable
        if not names:
            return
        current = self._current()
        # Whoever sends an answer back sends its read-only keys together, and beside what is to be saved.
        if len(names) >= min(2, len(self.fields) - len(writable)) and len(names) < len(data):
            names &= current.keys() & self.must_match(data, current)
        if changed := sorted(name for name in names if data[name] != current.get(name)):
            raise serializers.ValidationError({name: ["It is read-only."] for name in changed})

    def _current(self) -> Mapping[str, Any]:
        if isinstance(self.parent, Strict):
            return self.parent._current().get(str(self.field_name)) or {}
        return {} if self.instance is None else self.to_representation(self.instance)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class ProjectReference(serializers.Field):
    """A project's id, or its name. The caller needs the view's role in it."""

    def to_internal_value(self, data: Any) -> Project:
        text = serializers.CharField(max_length=200).run_validation(data)
        rights = rights_of(self.context["request"])
        projects = rights.rows(Project)
        by_id = projects.filter(pk=text).first() if text.isascii() and text.isdigit() else None
        if project := by_id or projects.filter(name=text).first():
            rights.require_for(project)
            return project
        raise serializers.ValidationError(f"There is no project '{text}'.")

    def to_representation(self, project: Project) -> int:
        return project.pk
