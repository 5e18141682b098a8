import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("hopapi", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="registration",
            name="job",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="registration", to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="registration",
            name="project",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
            ),
        ),
        migrations.AddField(
            model_name="registration",
            name="submission",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.submission"
            ),
        ),
        migrations.AddIndex(
            model_name="registration",
            index=models.Index(fields=["name", "created_at"], name="registration_by_name"),
        ),
        migrations.AddIndex(
            model_name="registration",
            index=models.Index(fields=["phase", "created_at"], name="registration_by_phase"),
        ),
    ]
