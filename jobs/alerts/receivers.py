"""Who gets alerts, and how each is doing. A receiver is an address, the webhook, a named one, or OpenLineage's."""

from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs.alerts.messages import Message
from jobs.models import Alert, NamedReceiver, Preferences, Project, Schedule
from jobs.models.digests import Digest
from jobs.models.preferences import split_addresses
from jobs.process.storable import storable


@dataclass(frozen=True)
class Receiver:
    channel: Alert.Channel
    address: str = field(repr=False)
    api_key: str = field(default="", repr=False)
    stored: NamedReceiver | None = None

    @classmethod
    def named(cls, stored: NamedReceiver) -> "Receiver":
        return cls(Alert.Channel.APPRISE, stored.url, stored=stored)

    @cached_property
    def key(self) -> str:
        """What its alerts are stored under. Another URL is another webhook."""
        if self.stored:
            return f"@{self.stored}"
        if self.channel == Alert.Channel.EMAIL:
            return self.address.lower()
        if self.channel == Alert.Channel.LINEAGE:
            return "openlineage"  # But events wait for a URL to be put right.
        return Digest.WEBHOOK.of(self.address)

    @property
    def name(self) -> str:
        return self.address if self.channel == Alert.Channel.EMAIL else str(self.stored or self.channel.label)

    @property
    def waiting(self) -> QuerySet[Alert]:
        return Alert.waiting().filter(receiver=self.key)

    def tell(self, event: Alert.Event, message: Message, **about: object) -> Alert:
        """The caller holds `Preferences.locked`."""
        said = storable(asdict(message))
        return Alert.objects.create(channel=self.channel, receiver=self.key, event=event, message=said, **about)


@dataclass(frozen=True)
class ReceiverState:
    channel: Alert.Channel
    name: str
    tried_at: datetime | None
    error: str
    waiting: int
    next_alert: Alert | None
    given_up: int
    stored: NamedReceiver | None


def receivers_of(preferences: Preferences) -> list[Receiver]:
    """Those that get every alert."""
    receivers = [Receiver(Alert.Channel.EMAIL, address) for address in split_addresses(preferences.alert_emails)]
    if preferences.alert_webhook:
        receivers.append(Receiver(Alert.Channel.WEBHOOK, preferences.alert_webhook))
    return list({receiver.key: receiver for receiver in receivers}.values())


def audience_of(preferences: Preferences, project_id: int | None, schedule_id: int | None) -> list[Receiver]:
    """Those, and the ones that the project or the schedule names."""
    project = Project.objects.filter(Q(pk=project_id)).first() or Project()
    of_schedule = Schedule.objects.filter(Q(pk=schedule_id)).values_list("receivers", flat=True).first() or []
    named = NamedReceiver.objects.filter(name__in=[*project.all_receivers, *of_schedule])
    return [*receivers_of(preferences), *map(Receiver.named, named)]


def alert_receivers(preferences: Preferences) -> list[Receiver]:
    return [*receivers_of(preferences), *map(Receiver.named, NamedReceiver.objects.all())]


def lineage_receiver(preferences: Preferences) -> Receiver | None:
    url = preferences.openlineage_url
    return Receiver(Alert.Channel.LINEAGE, url, preferences.openlineage_key) if url else None


def every_receiver(preferences: Preferences) -> list[Receiver]:
    """Those of alerts, and that of OpenLineage events, which wait and are sent in the same way."""
    return [*alert_receivers(preferences), *filter(None, [lineage_receiver(preferences)])]


def give_up_on_others(receivers: list[Receiver]) -> None:
    others = Alert.waiting().exclude(receiver__in=[receiver.key for receiver in receivers])
    others.update(next_attempt_at=None, run=None, error="Its receiver was removed or changed")


def receiver_states() -> list[ReceiverState]:
    return [_state_of(receiver) for receiver in every_receiver(Preferences.load())]


def _state_of(receiver: Receiver) -> ReceiverState:
    tried = Alert.objects.filter(receiver=receiver.key, tried_at__isnull=False)
    tried_at, error = tried.order_by("-tried_at").values_list("tried_at", "error").first() or (None, "")
    lost = tried.filter(tried_at__gt=timezone.now() - timedelta(weeks=1), next_attempt_at=None, sent_at=None)
    return ReceiverState(
        channel=receiver.channel,
        name=receiver.name,
        tried_at=tried_at,
        error=error,
        waiting=receiver.waiting.count(),
        next_alert=receiver.waiting.first(),
        given_up=lost.exclude(event=Alert.Event.TEST).count(),
        stored=receiver.stored,
    )
