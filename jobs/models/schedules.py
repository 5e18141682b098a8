from django.db import models

from jobs.models.options import LaunchOptions
from jobs.models.projects import Project


class Schedule(LaunchOptions):
    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules")
    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name
