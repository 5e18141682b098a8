from django.utils import timezone

from hopapi import retention
from jobs.tasks import internal_task


@internal_task("Delete old /hop ids and execution information", seconds=900)
def clean_up() -> None:
    retention.clean_up(timezone.now())
