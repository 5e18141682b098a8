"""The execution information that clients post to a location. It is kept in the database, so no id becomes a path."""

from datetime import datetime
from typing import Any

from django.db import transaction

from hopapi.models import ID_CHARACTERS, PostedData, PostedExecution
from jobs import limits
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import Project, Role

Document = dict[str, Any]


class PostedExecutions:
    """Those of the projects in which the caller is a developer."""

    def __init__(self, rights: Rights, location: str) -> None:
        self._location = location
        self._rows = rights.rows(PostedExecution, Role.DEVELOPER).filter(location=location)
        self._registered = self._rows.filter(execution__isnull=False)
        self._data = rights.rows(PostedData, Role.DEVELOPER).filter(location=location)

    def add_execution(self, project: Project | None, execution: Document) -> None:
        self._store(project, execution, execution=execution)

    def add_state(self, project: Project | None, state: Document) -> None:
        """A state with a line number holds only the log that is new since the last one."""
        log = state.get("loggingText") or ""
        if not isinstance(log, str):
            raise Refused("The loggingText should be text")
        with transaction.atomic():
            stored = self._rows.filter(project=project, uid=_text(state, "id", required=True))
            earlier = (stored.values_list("state", flat=True).first() or {}).get("loggingText") or ""
            if state.get("lastLogLineNr") is not None and not log.startswith(earlier):
                log = earlier + log
            self._store(project, state, state={**state, "loggingText": log[-limits.EXECUTION_LOG_CHARACTERS :] or None})

    def add_data(self, project: Project | None, data: Document) -> None:
        parent, owner = _text(data, "parentId", required=True), _text(data, "ownerId")
        PostedData.objects.update_or_create(
            project=project, location=self._location, parent_uid=parent, owner_uid=owner, defaults={"content": data}
        )

    def ids(self, *, children: bool, limit: int) -> list[tuple[datetime, str]]:
        rows = self._registered if children else self._registered.filter(parent_uid="")
        return list(rows.values_list("created_at", "uid")[:limit])

    def execution(self, uid: str) -> Document | None:
        return self._rows.filter(uid=uid).values_list("execution", flat=True).first()

    def state(self, uid: str) -> Document | None:
        return self._rows.filter(uid=uid).values_list("state", flat=True).first()

    def children(self, uid: str) -> list[Document]:
        found = self._registered.filter(parent_uid=uid).values_list("execution", flat=True)
        return list(filter(None, found[: limits.EXECUTION_IDS]))

    def child_ids(self, uid: str) -> list[str]:
        """As in Hop: those that have data."""
        return list(self._data.filter(parent_uid=uid).order_by("pk").values_list("owner_uid", flat=True))

    def last(self, execution_type: str, name: str) -> Document | None:
        return self._registered.filter(type=execution_type, name=name).values_list("execution", flat=True).first()

    def data(self, parent_uid: str, uid: str) -> Document | None:
        return self._data.filter(parent_uid=parent_uid, owner_uid=uid).values_list("content", flat=True).first()

    def delete(self, uid: str) -> bool:
        """With all that it started."""
        deleted, generation = 0, [uid]
        with transaction.atomic():
            while generation:
                parent = generation.pop()
                deleted += self._rows.filter(uid=parent).delete()[0] + self._data.filter(parent_uid=parent).delete()[0]
                generation += self._rows.filter(parent_uid=parent).values_list("uid", flat=True)
        return bool(deleted)

    def _store(self, project: Project | None, document: Document, **content: Document) -> None:
        facts = {"parent_uid": _text(document, "parentId"), "type": _text(document, "executionType")}
        facts["name"] = "".join(filter(str.isprintable, str(document.get("name") or "")))
        PostedExecution.objects.update_or_create(
            project=project,
            location=self._location,
            uid=_text(document, "id", required=True),
            defaults={**facts, **content},
        )


def _text(document: Document, key: str, *, required: bool = False) -> str:
    value = document.get(key) or ""
    if required and not value:
        raise Refused(f"The body has no {key}")
    if not isinstance(value, str) or not value.isprintable() or len(value) > ID_CHARACTERS:
        raise Refused(f"The {key} should be a line of text of at most {ID_CHARACTERS} characters")
    return value
