"""What an admin does to a named receiver."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.text import get_text_list

from engine.masking import MASK
from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.intents import once
from jobs.alerts.errors import NotDelivered
from jobs.alerts.notifying import service_of
from jobs.alerts.receivers import Receiver, every_receiver, give_up_on_others
from jobs.database import release_connection
from jobs.errors import Refused, WrongState
from jobs.models import NamedReceiver, Preferences, Project, Schedule
from jobs.models.receivers import validate_receiver_name

_NAMED = 10


def receiver_values(receiver: NamedReceiver) -> Values:
    return Values.of(receiver, ["url"], secret=["url"])


def add_receiver(name: str, url: str, *, by: User, key: str = "") -> NamedReceiver:
    try:
        validate_receiver_name(name)
    except ValidationError as error:
        raise Refused(error.messages[0], field="name") from None
    service = _service_at(url)

    def make() -> NamedReceiver:
        Preferences.locked()
        if NamedReceiver.objects.filter(name__iexact=name).exists():
            raise Refused(f"There is already a receiver '{name}'", field="name")
        if NamedReceiver.objects.count() >= limits.RECEIVERS:
            raise Refused(f"There are {limits.RECEIVERS} receivers already, which is the most")
        record(by, "receiver.add", name, service)
        return NamedReceiver.objects.create(name=name, url=url, service=service)

    return once(NamedReceiver, make, by=by, key=key, asked=["receiver", name, url])


def change_receiver(receiver: NamedReceiver, url: str = MASK, *, by: User, version: str = "") -> NamedReceiver:
    """A URL that comes back masked stays. What waits for the receiver goes to the new one."""
    if url == MASK:
        return receiver
    service = _service_at(url)
    with transaction.atomic():
        receiver = _locked(receiver)
        before = receiver_values(receiver)
        before.refuse_if_stale(version)
        receiver.url, receiver.service = url, service
        if changed := receiver_values(receiver).changes_since(before):
            receiver.save()
            Receiver.named(receiver).waiting.update(next_attempt_at=timezone.now())
            record(by, "receiver.change", receiver, changed)
    return receiver


@transaction.atomic
def delete_receiver(receiver: NamedReceiver, *, by: User) -> None:
    """Not while it is named, or those alerts would go nowhere."""
    preferences, receiver = Preferences.locked(), _locked(receiver)
    if users := named_by()[receiver.name]:
        more = [f"{len(users) - _NAMED:,} more"] if len(users) > _NAMED else []
        raise WrongState(
            f"'{receiver}' is named by {get_text_list([*users[:_NAMED], *more], 'and')}. Change that first"
        )
    record(by, "receiver.delete", receiver)
    receiver.delete()
    give_up_on_others(every_receiver(preferences))


def named_by() -> dict[str, list[str]]:
    """By a receiver's name, the projects and schedules that name it."""
    users = defaultdict(list)
    for project in Project.objects.all():
        for name in project.all_receivers:
            users[name].append(f"the project {project}")
    schedules = Schedule.objects.exclude(receivers=[]).order_by("name")
    for schedule, its_project, names in schedules.values_list("name", "project__name", "receivers"):
        for name in set(names):
            users[name].append(f"the schedule {schedule} in {its_project}")
    return users


def _service_at(url: str) -> str:
    if len(url) > limits.RECEIVER_URL_CHARACTERS:
        raise Refused(f"A URL has at most {limits.RECEIVER_URL_CHARACTERS:,} characters", field="url")
    if " " in url or not url.isprintable():
        raise Refused("Give one URL, without a space or a control character", field="url")
    release_connection()
    try:
        return service_of(url)
    except NotDelivered as error:
        raise Refused(str(error), field="url") from None


def _locked(receiver: NamedReceiver) -> NamedReceiver:
    if current := NamedReceiver.objects.select_for_update().filter(pk=receiver.pk).first():
        return current
    raise WrongState(f"The receiver '{receiver}' has been deleted")
