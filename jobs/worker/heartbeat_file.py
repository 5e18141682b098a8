"""Lets a container's health check see that a role without a port is at work."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings


def touch_heartbeat_file() -> None:
    if settings.HEARTBEAT_FILE:
        # The check then fails, which says it. The role must go on.
        with suppress(OSError):
            Path(settings.HEARTBEAT_FILE).touch()
