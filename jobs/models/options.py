from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from engine.runtime.log import LogLevel
from jobs import limits
from jobs.dated_parameters import with_dates
from jobs.errors import Refused
from jobs.models.encrypted import EncryptedJSONField
from jobs.models.masked_values import masked

LOG_LEVELS = [level.value for level in LogLevel]


def between(lowest: int, highest: int) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


def validate_parameters(parameters: object) -> None:
    if not isinstance(parameters, dict) or not all(isinstance(value, str) for value in parameters.values()):
        raise ValidationError("Parameters are names with text values.")
    if not all(name.strip() for name in parameters):
        raise ValidationError("A parameter has no name.")
    if not all(name.isprintable() for name in parameters):
        raise ValidationError("A parameter's name holds a control character.")
    if len(parameters) > limits.PARAMETERS:
        raise ValidationError(f"There are more than {limits.PARAMETERS} parameters.")
    if sum(len(name) + len(value) for name, value in parameters.items()) > limits.PARAMETER_BYTES:
        raise ValidationError(f"The parameters are larger than {limits.PARAMETER_BYTES // 2**20} MB.")
    try:
        with_dates(parameters, datetime.now(UTC))
    except Refused as refusal:
        raise ValidationError(f"{refusal}.") from None


def validate_pool_name(name: str) -> None:
    if not name or name != name.strip() or not name.isprintable():
        raise ValidationError("A pool's name cannot be empty, begin or end with a space, or hold a control character.")
    if len(name) > limits.POOL_NAME_CHARACTERS:
        raise ValidationError(f"A pool's name has at most {limits.POOL_NAME_CHARACTERS} characters.")


def validate_pools(names: object) -> None:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValidationError("Pools are a list of names.")
    if len(names) > limits.POOLS_OF_A_JOB:
        raise ValidationError(f"There are more than {limits.POOLS_OF_A_JOB} pools.")
    for name in names:
        validate_pool_name(name)
        if names.count(name) > 1:
            raise ValidationError(f"The pool '{name}' is named twice. A job takes one slot of each pool.")


class LaunchOptions(models.Model):
    """How a file is to be run: what a job has, and what a schedule gives its jobs."""

    file = models.CharField(max_length=1000, help_text="The .hpl or .hwf, from the project's home.")
    parameters = EncryptedJSONField(default=dict, blank=True, validators=[validate_parameters])
    typed_parameters = models.JSONField(
        null=True, blank=True, editable=False, help_text="The names of those that no developer of the project has set."
    )
    run_configuration = models.CharField(max_length=200, blank=True, help_text="Empty for the project's default.")
    log_level = models.CharField(
        max_length=10, blank=True, choices=[(level, level) for level in LOG_LEVELS], help_text="Empty for the server's."
    )
    priority = models.SmallIntegerField(
        default=0, validators=between(-limits.PRIORITY, limits.PRIORITY), help_text="Higher goes first."
    )
    time_limit_seconds = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, limits.LONGEST_SECONDS)
    )
    memory_limit_mb = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, limits.LARGEST_MEMORY_MB)
    )
    retries = models.PositiveSmallIntegerField(
        default=0, validators=between(0, limits.RETRIES), help_text="How often to try again after a failure."
    )
    retry_delay_seconds = models.PositiveIntegerField(default=60, validators=between(0, limits.LONGEST_SECONDS))
    retries_continue = models.BooleanField(
        default=False, help_text="A workflow's retries go on from where it failed, and do not start afresh."
    )
    pools = models.JSONField(
        default=list, blank=True, validators=[validate_pools], help_text="Their names. It takes a slot of each."
    )

    class Meta:
        abstract = True

    def launch_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*LAUNCH_OPTIONS, "typed_parameters")}

    @property
    def shown_parameters(self) -> dict[str, str]:
        return masked(self.parameters)


LAUNCH_OPTIONS = [field.name for field in LaunchOptions._meta.fields if field.editable]
