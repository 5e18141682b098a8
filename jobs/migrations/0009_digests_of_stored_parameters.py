import json
from functools import lru_cache

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils.crypto import salted_hmac

_JOBS_AT_ONCE = 1000
# In SQL, as there may be a million jobs.
_INSERT = """
    INSERT INTO jobs_parameterdigest (job_id, digest, created_at) SELECT id, %s, created_at FROM jobs_job WHERE id = %s
"""


def store_digests(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    @lru_cache(maxsize=10_000)
    def digest(name: str, value: str) -> int:
        keyed = salted_hmac("hopcontrol.parameter", json.dumps([name, value]), algorithm="sha256")
        return int.from_bytes(keyed.digest()[:8], signed=True)

    later = jobs = apps.get_model("jobs", "Job").objects.order_by("pk").values_list("pk", "parameters")
    with schema_editor.connection.cursor() as cursor:
        while batch := list(later[:_JOBS_AT_ONCE]):
            cursor.executemany(_INSERT, [(digest(*each), pk) for pk, given in batch for each in given.items()])
            later = jobs.filter(pk__gt=batch[-1][0])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0008_stored_environment_files")]

    operations = [migrations.RunPython(store_digests, migrations.RunPython.noop)]
