from django.db import models

from jobs import limits
from jobs.models.options import between, validate_pool_name
from jobs.models.projects import Project


class Pool(models.Model):
    """A limit on the running jobs that name it. Only jobs.queue.pools changes it."""

    name = models.CharField(max_length=limits.POOL_NAME_CHARACTERS, unique=True, validators=[validate_pool_name])
    slots = models.PositiveSmallIntegerField(
        validators=between(0, limits.PARALLEL_JOBS), help_text="How many of its jobs may run at once. 0 holds them."
    )
    project = models.ForeignKey(
        Project, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Whose hopcontrol.yaml manages it."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def managed(self) -> bool:
        return self.project_id is not None
