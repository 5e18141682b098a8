"""What schedules with `after` or `on_file` keep between their jobs."""

from django.db import models

from jobs.models.schedules import Schedule


class Dependency(models.Model):
    """One entry of a schedule's `after`."""

    follower = models.ForeignKey(Schedule, models.CASCADE, related_name="dependencies", db_index=False)
    upstream = models.ForeignKey(Schedule, models.RESTRICT, related_name="dependents")
    position = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["follower", "upstream"], name="one_dependency_per_pair")]


class Cue(models.Model):
    """An upstream's job has ended, and its follower has yet to look at that date."""

    # Without a constraint, or an edit of the follower could undo the job's end.
    dependency = models.ForeignKey(Dependency, models.CASCADE, related_name="cues", db_constraint=False)
    due_at = models.DateTimeField()


class FileWatch(models.Model):
    """How the looks for a schedule's `on_file` are going."""

    schedule = models.OneToOneField(Schedule, models.CASCADE, primary_key=True, related_name="file_watch")
    next_look_at = models.DateTimeField()
    revision = models.PositiveBigIntegerField(default=0, help_text="A listing that began on an older one is stale.")
    set_at = models.DateTimeField(null=True, help_text="When its glob was saved. Empty once a listing has worked.")
    looked_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True, help_text="Why the last listing failed.")


class SeenFile(models.Model):
    """One version of a file, for as long as listings find it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        LAUNCHED = "launched"
        # It was there before the glob was saved.
        LEFT_ALONE = "left_alone"

    watch = models.ForeignKey(FileWatch, models.CASCADE, related_name="files", db_index=False)
    version = models.CharField(max_length=64, help_text="A digest of its path, its size and its time.")
    name = models.TextField(help_text="As pages show it.")
    state = models.CharField(max_length=10, choices=State)
    found_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["watch", "version"], name="one_mark_per_file")]
        indexes = [models.Index(fields=["watch", "state", "id"], name="seen_file_by_state")]
