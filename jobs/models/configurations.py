from django.db import models

from jobs.models.projects import Project


class Configuration(models.Model):
    """How a project's hopcontrol.yaml stands. Its absence is applied like an empty file, so each project gets one."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    pools = models.JSONField(default=dict, help_text="The slots that it last declared, also for pools of others.")

    # Of a served folder. In git, a bad file fails the sync.
    digest = models.CharField(max_length=64, blank=True, help_text="Of the file as it was last seen.")
    next_try_at = models.DateTimeField(null=True, blank=True, help_text="Empty once it is applied.")
    problem = models.TextField(blank=True, help_text="Why it is not applied.")
