from django.core.validators import URLValidator, validate_email
from django.db import models

from jobs.models.encrypted import EncryptedTextField
from jobs.models.options import between
from jobs.prepared import Prepared


def split_addresses(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def validate_addresses(text: str) -> None:
    for address in split_addresses(text):
        validate_email(address)


class Preferences(models.Model):
    """What an admin sets for the whole service. There is one row."""

    keep_days = models.PositiveIntegerField(
        default=0, validators=between(0, 36_500), help_text="How long finished jobs are kept. 0 keeps them for ever."
    )
    alert_emails = models.TextField(blank=True, validators=[validate_addresses], help_text="Separated by commas.")
    # A chat service's webhook URL is itself the credential.
    alert_webhook = EncryptedTextField(blank=True, default="", validators=[URLValidator(["http", "https"])])

    @classmethod
    def load(cls) -> "Preferences":
        return _stored.instance() or cls.objects.get_or_create(pk=1)[0]


@Prepared
def _stored() -> models.QuerySet[Preferences]:
    return Preferences.objects.all()
