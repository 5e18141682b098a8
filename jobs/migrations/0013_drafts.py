import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import jobs.models.encrypted


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0012_replaced_fields"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="handback",
            name="preview",
            field=jobs.models.encrypted.EncryptedJSONField(
                help_text="Its rows, until the draft's next job.", null=True
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="draft",
            field=models.CharField(
                blank=True,
                choices=[
                    ("preview", "Preview of a draft"),
                    ("run", "Run of a draft"),
                    ("test", "Unit test of a draft"),
                ],
                help_text="If it comes from the editor: what for.",
                max_length=10,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="trial",
            field=jobs.models.encrypted.EncryptedJSONField(
                help_text="A preview's `step`, `rows` and `until`, or the unit `test`, and the unsaved `data_sets`.",
                null=True,
            ),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(help_text="From the project's home.", max_length=1000)),
                (
                    "base",
                    jobs.models.encrypted.EncryptedBinaryField(
                        default=b"", help_text="The file that it started from. Empty for a new one."
                    ),
                ),
                ("content", jobs.models.encrypted.EncryptedBinaryField(default=b"")),
                (
                    "is_changed",
                    models.BooleanField(default=False, help_text="Whether the content differs from the base."),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "branch",
                    models.CharField(blank=True, help_text="Where its base is, if not in service.", max_length=250),
                ),
                (
                    "trunk_base",
                    jobs.models.encrypted.EncryptedBinaryField(
                        default=b"", help_text="With a branch: its last base that was in service."
                    ),
                ),
                ("changed_at", models.DateTimeField(auto_now=True)),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"),
                ),
                (
                    "saved_with",
                    models.ForeignKey(
                        blank=True,
                        help_text="Of a unit test's or a data set's file: the draft of its pipeline.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="companions",
                        to="jobs.draft",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["path"],
            },
        ),
        migrations.CreateModel(
            name="DraftState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_undone", models.BooleanField(default=False)),
                ("content", jobs.models.encrypted.EncryptedBinaryField(help_text="Compressed.")),
                (
                    "draft",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="states", to="jobs.draft"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(
                condition=models.Q(("saved_with", None)), fields=("user", "project", "path"), name="one_draft_per_file"
            ),
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(fields=("saved_with", "path"), name="one_companion_per_file"),
        ),
    ]
