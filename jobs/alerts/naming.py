"""Projects and schedules name the receivers of their alerts."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import NamedReceiver, Project, Role, Schedule
from jobs.models.receivers import validate_receiver_names


def receivers_seen(rights: Rights) -> QuerySet[NamedReceiver]:
    """A receiver is of the projects that name it, or whose schedules do. So an admin hands one to a team."""
    if rights.has(Role.VIEWER):
        return NamedReceiver.objects.all()
    of_projects = [each.all_receivers for each in rights.rows(Project)]
    of_schedules = rights.rows(Schedule).exclude(receivers=[]).values_list("receivers", flat=True)
    return NamedReceiver.objects.filter(name__in={name for names in (*of_projects, *of_schedules) for name in names})


def require_receivers(names: Collection[str], rights: Rights) -> None:
    """In the transaction that stores the names. Until it ends, none of them can be deleted."""
    try:
        validate_receiver_names(names)
    except ValidationError as error:
        raise Refused(error.messages[0], field="receivers") from None
    known = set(receivers_seen(rights).select_for_update().filter(name__in=names).values_list("name", flat=True))
    for name in names:
        if name not in known:
            also = "" if rights.has(Role.VIEWER) else ", and chooses it for the project or a schedule"
            raise Refused(f"There is no receiver '{name}'. An admin adds one under Settings{also}", field="receivers")


def chosen_values(project: Project) -> Values:
    return Values.of(project, ["receivers"])


@transaction.atomic
def choose_receivers(project: Project, receivers: list[str], *, by: User, version: str = "") -> None:
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
    before = chosen_values(project)
    before.refuse_if_stale(version)
    require_receivers(receivers, Rights.of(by))
    project.receivers = receivers
    if changed := chosen_values(project).changes_since(before):
        project.save(update_fields=["receivers"])
        record(by, "project.change", project, changed)
