import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import jobs.models.encrypted


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PostedData",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("location", models.CharField(max_length=200)),
                ("parent_uid", models.CharField(max_length=200)),
                ("owner_uid", models.CharField(blank=True, max_length=200)),
                ("content", jobs.models.encrypted.EncryptedJSONField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("location", "parent_uid", "owner_uid"), name="one_per_owner")
                ],
            },
        ),
        migrations.CreateModel(
            name="PostedExecution",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("location", models.CharField(max_length=200)),
                ("uid", models.CharField(max_length=200)),
                ("parent_uid", models.CharField(blank=True, max_length=200)),
                ("type", models.CharField(blank=True, max_length=200)),
                ("name", models.TextField(blank=True)),
                ("execution", jobs.models.encrypted.EncryptedJSONField(null=True)),
                ("state", jobs.models.encrypted.EncryptedJSONField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-created_at"],
                "indexes": [models.Index(fields=["location", "parent_uid", "created_at"], name="posted_by_parent")],
                "constraints": [
                    models.UniqueConstraint(fields=("location", "uid"), name="one_posted_execution_per_id")
                ],
            },
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(choices=[("pipeline", "Pipeline"), ("workflow", "Workflow")], max_length=10)),
                ("name", models.CharField(max_length=1000)),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("registered", "Registered"),
                            ("prepared", "Prepared"),
                            ("refused", "Could not be prepared"),
                            ("abandoned", "Stopped before its start"),
                            ("started", "Started"),
                            ("stopped", "Stopped through /hop"),
                        ],
                        default="registered",
                        max_length=10,
                    ),
                ),
                ("removed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("parameters", jobs.models.encrypted.EncryptedJSONField(default=dict)),
                ("run_configuration", models.CharField(blank=True, max_length=200)),
                ("log_level", models.CharField(blank=True, max_length=10)),
                ("prepared_at", models.DateTimeField(null=True)),
                ("transforms", models.JSONField(default=list, help_text="Their snapshots, once it is prepared.")),
                ("problem", models.TextField(blank=True, help_text="Why it could not be prepared.")),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="registration",
                        to="jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.submission"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["name", "created_at"], name="registration_by_name"),
                    models.Index(fields=["phase", "created_at"], name="registration_by_phase"),
                ],
            },
        ),
    ]
