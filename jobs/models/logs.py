import zlib

from django.db import models

from jobs.models.jobs import Job


class LogChunk(models.Model):
    """Whole lines of a job's log, compressed. Lines count from 0."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="log_chunks", db_index=False)
    first_line = models.PositiveIntegerField()
    end_line = models.PositiveIntegerField(help_text="The first line of the next chunk.")
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "end_line"], name="one_chunk_per_place")]

    @property
    def text(self) -> str:
        """Every line ends in a line feed."""
        return zlib.decompress(self.packed).decode(errors="replace")
