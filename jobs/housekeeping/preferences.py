"""Changes what an admin sets for the whole service."""

from importlib.util import find_spec
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from engine.masking import MASK
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.alerts.receivers import every_receiver, give_up_on_others
from jobs.errors import Refused, refusal_of
from jobs.models import Preferences, Watch

_SECRETS = ("alert_webhook", "monitor_url", "openlineage_url", "openlineage_key")
FIELDS = ("alert_emails", *_SECRETS, "keep_days", "accepts_unconfined_jobs")


def preference_values(preferences: Preferences) -> Values:
    return Values.of(preferences, FIELDS, secret=_SECRETS)


def shown_preferences(preferences: Preferences) -> dict[str, Any]:
    shown = {name: getattr(preferences, name) for name in FIELDS}
    return shown | {name: shown[name] and MASK for name in _SECRETS}


@transaction.atomic
def change_preferences(*, by: User, version: str = "", **changes: Any) -> Preferences:
    """A secret that comes back masked stays as it is."""
    preferences = Preferences.locked()
    before, monitor_url = preference_values(preferences), preferences.monitor_url
    before.refuse_if_stale(version)
    for name, value in changes.items():
        if value != MASK or name not in _SECRETS:
            setattr(preferences, name, value)
    try:
        preferences.clean_fields()
    except ValidationError as error:
        raise refusal_of(error) from None
    if changes.get("openlineage_url") not in (None, "", MASK) and not find_spec("openlineage"):
        command = 'pip install ".[openlineage]"'
        raise Refused(f"Its client is not installed. In Hop Control's folder, run: {command}", field="openlineage_url")
    if changed := preference_values(preferences).changes_since(before):
        preferences.save()
        if preferences.monitor_url != monitor_url:
            Watch.objects.update(pinged_at=None, ping_problem="")
        give_up_on_others(every_receiver(preferences))
        record(by, "preferences.change", "Preferences", changed)
    return preferences
