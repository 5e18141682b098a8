from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from jobs import limits
from jobs.models.encrypted import EncryptedTextField

validate_receiver_name = RegexValidator(
    r"^\w[\w-]{0,49}\Z", "A receiver's name is up to 50 letters, digits, hyphens and underscores."
)


def validate_receiver_names(names: object) -> None:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValidationError("Give a list of receivers' names.")
    if len(names) > limits.RECEIVERS:
        raise ValidationError(f"There are more than {limits.RECEIVERS} receivers.")
    for name in names:
        validate_receiver_name(name)


def receiver_names(help_text: str) -> "models.JSONField[Any, Any]":
    return models.JSONField(default=list, blank=True, validators=[validate_receiver_names], help_text=help_text)


class NamedReceiver(models.Model):
    """A place that Apprise can send to. It gets the alerts of the projects and schedules that name it."""

    name = models.CharField(max_length=50, unique=True, validators=[validate_receiver_name])
    url = EncryptedTextField()
    service = models.CharField(max_length=100, help_text="What its URL is for, such as Slack.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
