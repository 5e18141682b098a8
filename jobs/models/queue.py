from django.db import models

from jobs import limits
from jobs.models.options import between


class Queue(models.Model):
    """There is one. Workers lock its row while they count running jobs and claim the next."""

    max_parallel = models.PositiveSmallIntegerField(
        default=1, validators=between(0, limits.PARALLEL_JOBS), help_text="0 holds every queued job."
    )

    @classmethod
    def load(cls) -> "Queue":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> "Queue":
        return cls.objects.select_for_update().get_or_create(pk=1)[0]
