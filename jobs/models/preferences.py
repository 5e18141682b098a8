from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator, validate_email
from django.db import models
from urllib3.util import parse_url

from jobs.models.encrypted import EncryptedTextField
from jobs.models.options import between


def split_addresses(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def validate_addresses(text: str) -> None:
    for address in split_addresses(text):
        try:
            validate_email(address)
        except ValidationError:
            raise ValidationError(f"'{address}' is not a valid email address.") from None


def validate_webhook(text: str) -> None:
    """Django's own check refuses the names of containers. The text is not repeated, as it is a secret."""
    try:
        url = parse_url(text)
        host = (url.host or "").encode("idna")
    except ValueError:
        raise ValidationError("The host or the port of this URL is not valid.") from None
    if url.scheme not in ("http", "https") or not host:
        raise ValidationError("Enter a URL that starts with http:// or https:// and a host.")
    if " " in text or not text.isprintable():
        raise ValidationError("A URL cannot hold a space or a control character.")


_validate_key = RegexValidator(r"^[!-~]*\Z", "A key can only have ASCII characters, and no space.")


class Preferences(models.Model):
    """What an admin sets for the whole service. There is one row."""

    keep_days = models.PositiveIntegerField(
        default=0, validators=between(0, 36_500), help_text="How long finished jobs are kept. 0 keeps them for ever."
    )
    alert_emails = models.TextField(blank=True, validators=[validate_addresses], help_text="Separated by commas.")
    # A chat service's webhook URL is itself the credential.
    alert_webhook = EncryptedTextField(blank=True, default="", validators=[validate_webhook])
    monitor_url = EncryptedTextField(blank=True, default="", validators=[validate_webhook])
    openlineage_url = EncryptedTextField(blank=True, default="", validators=[validate_webhook])
    openlineage_key = EncryptedTextField(blank=True, default="", validators=[_validate_key])
    accepts_unconfined_jobs = models.BooleanField(
        default=False, help_text="Whether a worker that cannot confine jobs in full runs them for several users."
    )

    @classmethod
    def load(cls) -> "Preferences":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def locked(cls) -> "Preferences":
        """Until the transaction ends. Whoever stores alerts holds it, so that their ids are in order."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]
