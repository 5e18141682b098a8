from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# Written in SQL, as there may be a million jobs.
_INHERIT = """
    UPDATE jobs_job SET (schedule_id, due_at) = (
        SELECT origin.schedule_id, origin.due_at FROM jobs_job origin WHERE origin.id = jobs_job.origin_id
    )
    WHERE due_at IS NULL AND origin_id > 0 AND EXISTS (
        SELECT 1 FROM jobs_job origin WHERE origin.id = jobs_job.origin_id AND origin.due_at IS NOT NULL
    )
"""
_SECONDS = {
    "sqlite": "(julianday(ended_at) - julianday(started_at)) * 86400",
    "postgresql": "EXTRACT(EPOCH FROM ended_at - started_at)",
}
_RECORD = """
    INSERT INTO jobs_occurrence (schedule_id, due_at, extra, status, job_id, ended_at, seconds, succeeded_at)
    SELECT schedule_id, due_at, FALSE, status, id, ended_at, {seconds}, succeeded_at FROM (
        SELECT schedule_id, due_at, status, id, started_at, ended_at,
            MAX(CASE WHEN status = 'completed' THEN ended_at END)
                OVER (PARTITION BY schedule_id, due_at) AS succeeded_at,
            ROW_NUMBER() OVER (PARTITION BY schedule_id, due_at ORDER BY started_at IS NULL, ended_at DESC) AS place
        FROM jobs_job WHERE schedule_id IS NOT NULL AND due_at IS NOT NULL AND ended_at IS NOT NULL
    ) ended WHERE place = 1
"""


def record_occurrences(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    with schema_editor.connection.cursor() as cursor:
        # Each round hands the date one step further along a chain of retries and relaunches.
        cursor.execute(_INHERIT)
        while cursor.rowcount:
            cursor.execute(_INHERIT)
        cursor.execute(_RECORD.format(seconds=_SECONDS[schema_editor.connection.vendor]))


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_whole_commits")]

    operations = [migrations.RunPython(record_occurrences, migrations.RunPython.noop)]
