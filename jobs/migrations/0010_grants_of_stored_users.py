from typing import Any

from django.db import migrations


def grant_in_all_projects(apps: Any, _: object) -> None:
    grant = apps.get_model("jobs", "Grant")
    roles = apps.get_model("jobs", "Membership").objects.values_list("user", "role")
    grant.objects.bulk_create(grant(user_id=user, role=role) for user, role in roles)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0009_digests_of_stored_parameters")]

    operations = [migrations.RunPython(grant_in_all_projects, migrations.RunPython.noop)]
