from django.db import migrations, models

import jobs.models.encrypted


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="handback",
            name="remote_runs",
            field=jobs.models.encrypted.EncryptedJSONField(
                help_text="Those that may still go on, by their id on the server.", null=True
            ),
        ),
        migrations.AddField(
            model_name="handback",
            name="sampled_rows",
            field=jobs.models.encrypted.EncryptedJSONField(
                help_text="By the engine's id for each pipeline that has some.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="handback",
            index=models.Index(
                condition=models.Q(("remote_runs__isnull", False)), fields=["job"], name="has_remote_runs"
            ),
        ),
    ]
