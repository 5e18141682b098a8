"""Changes what an admin sets for the whole service."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from engine.masking import MASK
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.alerts.receivers import give_up_on_others, receivers_of
from jobs.errors import refusal_of
from jobs.models import Preferences

FIELDS = ("alert_emails", "alert_webhook", "keep_days")


def preference_values(preferences: Preferences) -> Values:
    return Values.of(preferences, FIELDS, secret=["alert_webhook"])


def shown_preferences(preferences: Preferences) -> dict[str, Any]:
    shown = {name: getattr(preferences, name) for name in FIELDS}
    return shown | {"alert_webhook": preferences.alert_webhook and MASK}


@transaction.atomic
def change_preferences(*, by: User, version: str = "", **changes: Any) -> Preferences:
    """A webhook that comes back masked stays as it is."""
    preferences = Preferences.locked()
    before = preference_values(preferences)
    before.refuse_if_stale(version)
    for name, value in changes.items():
        if value != MASK or name != "alert_webhook":
            setattr(preferences, name, value)
    try:
        preferences.clean_fields()
    except ValidationError as error:
        raise refusal_of(error) from None
    if changed := preference_values(preferences).changes_since(before):
        preferences.save()
        give_up_on_others(receivers_of(preferences))
        record(by, "preferences.change", "Preferences", changed)
    return preferences
