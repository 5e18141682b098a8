"""Serializer fields for the values that the REST API and hopcontrol.yaml both take. None makes a query."""

from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers

from jobs.models import LOG_LEVELS
from jobs.models.options import validate_parameters, validate_pools
from jobs.models.receivers import validate_receiver_names


class Parameters(serializers.DictField):
    def __init__(self, **options: Any) -> None:
        child = serializers.CharField(allow_blank=True, trim_whitespace=False)
        super().__init__(child=child, validators=[validate_parameters], **options)


class PoolNames(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        help_text = "Their names. It takes a slot of each."
        super().__init__(child=serializers.CharField(), validators=[validate_pools], help_text=help_text, **options)


class ReceiverNames(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=serializers.CharField(), validators=[validate_receiver_names], **options)


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        try:
            # In its own zone, a time in a repeated hour would never equal the stored one.
            return super().to_internal_value(value).astimezone(UTC)
        except OverflowError:
            self.fail("overflow")


class Level(serializers.ChoiceField):
    """In any letter case."""

    def __init__(self, **options: Any) -> None:
        super().__init__(LOG_LEVELS, allow_blank=True, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data).capitalize())
