import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import jobs.models.encrypted
import jobs.models.options
import jobs.models.preferences
import jobs.models.receivers


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("auth", "__first__"),
        ("jobs", "0002_sampled_rows_and_remote_runs"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="job",
            name="one_job_per_occurrence",
        ),
        migrations.RemoveConstraint(
            model_name="tally",
            name="one_tally_per_bucket",
        ),
        migrations.RemoveIndex(
            model_name="job",
            name="job_by_turn",
        ),
        migrations.RemoveField(
            model_name="inspection",
            name="problems",
        ),
        migrations.AddField(
            model_name="alert",
            name="created_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="alert",
            name="held_until",
            field=models.DateTimeField(help_text="By the worker that is sending it.", null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="message",
            field=models.JSONField(default=dict, help_text="The fields of a jobs.alerts.messages.Message."),
        ),
        migrations.AddField(
            model_name="alert",
            name="receiver",
            field=models.CharField(blank=True, help_text="Its key, such as an e-mail address.", max_length=320),
        ),
        migrations.AddField(
            model_name="alert",
            name="recovery",
            field=models.ForeignKey(
                help_text="The alert that says it is over.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="failures",
                to="jobs.alert",
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="run",
            field=models.JSONField(help_text="What an OpenLineage event tells, until it is sent.", null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="tried_at",
            field=models.DateTimeField(help_text="When the last attempt ended.", null=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="project",
            field=models.ForeignKey(
                help_text="The only one for it.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="jobs.project",
            ),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="role",
            field=models.CharField(
                choices=[
                    ("viewer", "Viewer"),
                    ("operator", "Operator"),
                    ("developer", "Developer"),
                    ("admin", "Admin"),
                ],
                help_text="The most that it may do.",
                max_length=10,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="commit",
            name="is_whole",
            field=models.BooleanField(default=True, help_text="False if it lacks submodules or files in Git LFS."),
        ),
        migrations.AddField(
            model_name="definitionfile",
            name="is_readable",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="inspection",
            name="broken_schedules",
            field=models.JSONField(default=list, help_text="The ids of those that an alert has gone out for."),
        ),
        migrations.AddField(
            model_name="inspection",
            name="failure",
            field=models.TextField(blank=True, help_text="Why no job can start at all."),
        ),
        migrations.AddField(
            model_name="inspection",
            name="obstacles",
            field=models.JSONField(default=list, help_text="The fields of each Obstacle."),
        ),
        migrations.AddField(
            model_name="inspection",
            name="run_configurations",
            field=jobs.models.encrypted.EncryptedJSONField(default=dict, help_text="For each kind, the default first."),
        ),
        migrations.AddField(
            model_name="job",
            name="branch",
            field=models.CharField(blank=True, help_text="If not what is in service.", max_length=200, null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="continues",
            field=models.BooleanField(default=False, help_text="It takes over what had succeeded in its origin."),
        ),
        migrations.AddField(
            model_name="job",
            name="datasets_omitted",
            field=models.BooleanField(default=False, help_text="It touched more datasets than are listed."),
        ),
        migrations.AddField(
            model_name="job",
            name="dated_parameters",
            field=jobs.models.encrypted.EncryptedJSONField(
                blank=True, help_text="Those that gave its date, as written.", null=True
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="failure_execution",
            field=models.PositiveIntegerField(blank=True, help_text="The run in which it failed.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="failure_line",
            field=models.PositiveIntegerField(blank=True, help_text="Where the log tells of its `reason`.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="failure_step",
            field=models.TextField(blank=True, help_text="The action or transform of that run."),
        ),
        migrations.AddField(
            model_name="job",
            name="held",
            field=models.BooleanField(default=False, help_text="It is paused, and nothing of it is at work any more."),
        ),
        migrations.AddField(
            model_name="job",
            name="pools",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Their names. It takes a slot of each.",
                validators=[jobs.models.options.validate_pools],
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="previous_due_at",
            field=models.DateTimeField(blank=True, help_text="Its schedule's time before its date.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="purpose",
            field=models.CharField(
                choices=[("occurrence", "Occurrence"), ("extra", "Extra"), ("other_work", "Other Work")],
                default="occurrence",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="resumed_at",
            field=models.DateTimeField(blank=True, help_text="When its last pause ended.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="retries_continue",
            field=models.BooleanField(
                default=False, help_text="A workflow's retries go on from where it failed, and do not start afresh."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="rows_written",
            field=models.BigIntegerField(blank=True, help_text="Empty when it is not known.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="time_zone",
            field=models.CharField(blank=True, help_text="Of its date: its schedule's.", max_length=100, null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="typed_parameters",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="The names of those that no developer of the project has set.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="preferences",
            name="accepts_unconfined_jobs",
            field=models.BooleanField(
                default=False,
                help_text="Whether a worker that cannot confine jobs in full runs them for several users.",
            ),
        ),
        migrations.AddField(
            model_name="preferences",
            name="monitor_url",
            field=jobs.models.encrypted.EncryptedTextField(
                blank=True, default="", validators=[jobs.models.preferences.validate_webhook]
            ),
        ),
        migrations.AddField(
            model_name="preferences",
            name="openlineage_key",
            field=jobs.models.encrypted.EncryptedTextField(
                blank=True,
                default="",
                validators=[
                    django.core.validators.RegexValidator(
                        "^[!-~]*\\Z", "A key can only have ASCII characters, and no space."
                    )
                ],
            ),
        ),
        migrations.AddField(
            model_name="preferences",
            name="openlineage_url",
            field=jobs.models.encrypted.EncryptedTextField(
                blank=True, default="", validators=[jobs.models.preferences.validate_webhook]
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="declared_max_parallel",
            field=models.PositiveSmallIntegerField(
                blank=True, help_text="The limit in its hopcontrol.yaml. The lower of the two holds.", null=True
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="declared_receivers",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Those that its hopcontrol.yaml adds to them.",
                validators=[jobs.models.receivers.validate_receiver_names],
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="max_parallel",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="How many of its jobs may run at once. Empty for no limit of its own.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(256)],
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="receivers",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The names of those who get its alerts.",
                validators=[jobs.models.receivers.validate_receiver_names],
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="trunk",
            field=models.ForeignKey(
                blank=True,
                help_text="The project of which it is a branch.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="jobs.project",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="used_at",
            field=models.DateTimeField(blank=True, help_text="When a branch was last fetched or launched.", null=True),
        ),
        migrations.AddField(
            model_name="projectsettings",
            name="confinement",
            field=models.CharField(
                choices=[
                    ("standard", "Standard: all of the machine but the service and other projects"),
                    ("narrow", "Narrow: only its home, the system's programs and the paths below"),
                    ("off", "Off: all that the service's user can reach"),
                ],
                default="standard",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="projectsettings",
            name="environment_files",
            field=models.JSONField(default=list, help_text="Absolute, or from the project's home. The last wins."),
        ),
        migrations.AddField(
            model_name="projectsettings",
            name="readable_paths",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="projectsettings",
            name="worker_secrets",
            field=models.JSONField(default=list, help_text="Names or patterns of the HOP_* secrets that it gets."),
        ),
        migrations.AddField(
            model_name="projectsettings",
            name="writable_paths",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="schedule",
            name="declared",
            field=models.JSONField(
                blank=True,
                help_text="What hopcontrol.yaml last said of its switch and its zone. Null if hand-made.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="finish_by",
            field=models.TimeField(
                blank=True, help_text="Alert if it has not completed by this time of day, in its zone.", null=True
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="min_rows",
            field=models.PositiveBigIntegerField(
                blank=True,
                help_text="Alert if a job writes fewer rows.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(9223372036854775807),
                ],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="min_rows_percent",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Alert if a job writes less than this percentage of its usual rows.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="on_file",
            field=jobs.models.encrypted.EncryptedTextField(
                blank=True,
                default="",
                help_text="A glob. Each file gets a job.",
                validators=[django.core.validators.MaxLengthValidator(1000)],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="pools",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Their names. It takes a slot of each.",
                validators=[jobs.models.options.validate_pools],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="receivers",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The names of those who get its alerts, beside its project's.",
                validators=[jobs.models.receivers.validate_receiver_names],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="retries_continue",
            field=models.BooleanField(
                default=False, help_text="A workflow's retries go on from where it failed, and do not start afresh."
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="settle_seconds",
            field=models.PositiveIntegerField(
                default=10,
                help_text="How long a file must stay as it is.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(86400),
                ],
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="typed_parameters",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="The names of those that no developer of the project has set.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="when",
            field=models.CharField(
                choices=[("succeeded", "All of them have succeeded"), ("failed", "One of them has failed")],
                default="succeeded",
                help_text="How the schedules in `after` must end.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="project",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="jobs.project",
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="confinement_gaps",
            field=models.TextField(blank=True, help_text="Empty if it confines its jobs in full."),
        ),
        migrations.AddField(
            model_name="worker",
            name="homes",
            field=models.JSONField(default=list, help_text="The projects whose served folder or written home it has."),
        ),
        migrations.AlterField(
            model_name="alert",
            name="attempts",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="alert",
            name="channel",
            field=models.CharField(
                choices=[
                    ("email", "Email"),
                    ("webhook", "Webhook"),
                    ("apprise", "Apprise"),
                    ("lineage", "OpenLineage"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="event",
            field=models.CharField(
                choices=[
                    ("failed", "Failed"),
                    ("recovered", "Recovered"),
                    ("trouble", "Trouble"),
                    ("resolved", "Resolved"),
                    ("test", "Test"),
                    ("lineage", "Lineage"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="alerts", to="jobs.job"
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="next_attempt_at",
            field=models.DateTimeField(default=django.utils.timezone.now, null=True),
        ),
        migrations.AlterField(
            model_name="inspection",
            name="connections",
            field=jobs.models.encrypted.EncryptedJSONField(default=dict, help_text="Those of its metadata."),
        ),
        migrations.AlterField(
            model_name="job",
            name="due_at",
            field=models.DateTimeField(
                blank=True,
                help_text="Its date: the occurrence of its schedule, or when it was first launched.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="trigger",
            field=models.CharField(
                choices=[
                    ("page", "Page"),
                    ("api", "REST API"),
                    ("hop", "Hop client"),
                    ("schedule", "Schedule"),
                    ("retry", "Retry"),
                    ("backfill", "Backfill"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="preferences",
            name="alert_webhook",
            field=jobs.models.encrypted.EncryptedTextField(
                blank=True, default="", validators=[jobs.models.preferences.validate_webhook]
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="name",
            field=models.CharField(max_length=200),
        ),
        migrations.AddConstraint(
            model_name="project",
            constraint=models.UniqueConstraint(
                condition=models.Q(("trunk", None)), fields=("name",), name="one_project_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="project",
            constraint=models.UniqueConstraint(fields=("trunk", "name"), name="one_branch_per_name"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(
                models.F("status"),
                models.F("bucket"),
                django.db.models.functions.comparison.Coalesce("project", 0, output_field=models.BigIntegerField()),
                name="one_tally_per_bucket",
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(
                condition=models.Q(("next_attempt_at__isnull", False)), fields=["receiver", "id"], name="alert_by_turn"
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["receiver", "tried_at"], name="alert_by_attempt"),
        ),
        migrations.CreateModel(
            name="Backfill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.CharField(help_text="The first day or time, in the schedule's zone.", max_length=50)),
                ("end", models.CharField(help_text="The last day or time, which is included.", max_length=50)),
                (
                    "which",
                    models.CharField(
                        choices=[("missing", "Only missing or failed"), ("all", "All")],
                        default="missing",
                        max_length=10,
                    ),
                ),
                (
                    "max_parallel",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="How many of its jobs may run at once.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(256),
                        ],
                    ),
                ),
                ("started_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("cancel_reason", models.TextField(blank=True)),
                (
                    "schedule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="backfills", to="jobs.schedule"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)), fields=("schedule",), name="one_backfill_at_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("obstacle", models.TextField(blank=True, help_text="Why the job cannot be continued, if so.")),
                (
                    "dates",
                    models.JSONField(default=dict, help_text="The variables of its date, as its first job had them."),
                ),
                (
                    "secrets",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=list, help_text="Those that its variables may hold, for masking."
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Configuration",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="jobs.project",
                    ),
                ),
                (
                    "pools",
                    models.JSONField(
                        default=dict, help_text="The slots that it last declared, also for pools of others."
                    ),
                ),
                ("digest", models.CharField(blank=True, help_text="Of the file as it was last seen.", max_length=64)),
                ("next_try_at", models.DateTimeField(blank=True, help_text="Empty once it is applied.", null=True)),
                ("problem", models.TextField(blank=True, help_text="Why it is not applied.")),
            ],
        ),
        migrations.CreateModel(
            name="Dependency",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "follower",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dependencies",
                        to="jobs.schedule",
                    ),
                ),
                (
                    "upstream",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="dependents", to="jobs.schedule"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(fields=("follower", "upstream"), name="one_dependency_per_pair")
                ],
            },
        ),
        migrations.CreateModel(
            name="DatasetAccess",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField()),
                ("step", models.TextField()),
                ("dataset", models.TextField()),
                ("writes", models.BooleanField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "dataset"], name="access_by_dataset"),
                    models.Index(fields=["project", "file"], name="access_by_file"),
                ],
            },
        ),
        migrations.CreateModel(
            name="DatasetName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("dataset", models.TextField()),
                (
                    "kind",
                    models.CharField(choices=[("table", "Table"), ("file", "File"), ("url", "URL")], max_length=5),
                ),
                ("column", models.TextField(blank=True)),
                (
                    "folded",
                    models.TextField(
                        help_text="What a search is matched with, as SQLite knows the case of ASCII only."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["project", "dataset"], name="name_by_dataset")],
            },
        ),
        migrations.CreateModel(
            name="DigestKey",
            fields=[
                ("digest", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("key", jobs.models.encrypted.EncryptedBinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="FileCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("caller", models.TextField(help_text="From the project's home.")),
                ("step", models.TextField()),
                ("called", models.TextField(help_text="From the project's home.")),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["project", "called"], name="call_by_called")],
            },
        ),
        migrations.CreateModel(
            name="FileWatch",
            fields=[
                (
                    "schedule",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="file_watch",
                        serialize=False,
                        to="jobs.schedule",
                    ),
                ),
                ("next_look_at", models.DateTimeField()),
                (
                    "revision",
                    models.PositiveBigIntegerField(
                        default=0, help_text="A listing that began on an older one is stale."
                    ),
                ),
                (
                    "set_at",
                    models.DateTimeField(
                        help_text="When its glob was saved. Empty once a listing has worked.", null=True
                    ),
                ),
                ("looked_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True, help_text="Why the last listing failed.")),
            ],
        ),
        migrations.CreateModel(
            name="Flow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField()),
                ("step", models.TextField()),
                ("source", models.TextField()),
                ("source_column", models.TextField(blank=True)),
                ("target", models.TextField()),
                ("target_column", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "source"], name="flow_by_source"),
                    models.Index(fields=["project", "target"], name="flow_by_target"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("operator", "Operator"),
                            ("developer", "Developer"),
                            ("admin", "Admin"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="auth.group"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        help_text="Empty for all.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="jobs.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("user", None), ("group", None), _connector="XOR"), name="a_user_or_a_group"
                    ),
                    models.UniqueConstraint(
                        django.db.models.functions.comparison.Coalesce(
                            "user", 0, output_field=models.BigIntegerField()
                        ),
                        django.db.models.functions.comparison.Coalesce(
                            "group", 0, output_field=models.BigIntegerField()
                        ),
                        django.db.models.functions.comparison.Coalesce(
                            "project", 0, output_field=models.BigIntegerField()
                        ),
                        name="one_role_per_project",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="identity",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.CharField(max_length=255)),
                (
                    "joined_groups",
                    models.ManyToManyField(
                        help_text="Those that a sign-in put the user in.", related_name="+", to="auth.group"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("issuer", "subject"), name="one_user_per_subject")],
            },
        ),
        migrations.CreateModel(
            name="Intent",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="A digest of the user and their key.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("request", models.CharField(help_text="A digest of what was asked for.", max_length=64)),
                ("made", models.BigIntegerField(help_text="The id of the job or the schedule.", null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="JobDataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(help_text="In the order in which they were first touched.")),
                ("file", models.TextField(help_text="The pipeline or workflow that has the step.")),
                ("step", models.TextField()),
                ("dataset", models.TextField()),
                (
                    "kind",
                    models.CharField(choices=[("table", "Table"), ("file", "File"), ("url", "URL")], max_length=5),
                ),
                ("writes", models.BooleanField()),
                (
                    "rows",
                    models.BigIntegerField(
                        help_text="Null unless the step's count is of this dataset alone.", null=True
                    ),
                ),
                ("namespace", models.TextField(help_text="After OpenLineage's conventions, as is the full name.")),
                ("full_name", models.TextField()),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="datasets",
                        to="jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="jobs.project",
                    ),
                ),
            ],
            options={
                "ordering": ["job_id", "number"],
                "indexes": [
                    models.Index(fields=["project", "dataset", "writes", "id"], name="job_dataset_by_name"),
                    models.Index(fields=["project", "file", "id"], name="job_dataset_by_file"),
                ],
                "constraints": [models.UniqueConstraint(fields=("job", "number"), name="one_dataset_per_number")],
            },
        ),
        migrations.CreateModel(
            name="NamedReceiver",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=50,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w-]{0,49}\\Z",
                                "A receiver's name is up to 50 letters, digits, hyphens and underscores.",
                            )
                        ],
                    ),
                ),
                ("url", jobs.models.encrypted.EncryptedTextField()),
                ("service", models.CharField(help_text="What its URL is for, such as Slack.", max_length=100)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField()),
                (
                    "extra",
                    models.BooleanField(
                        default=False, help_text="Run now made it, at none of the schedule's own times."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=10,
                    ),
                ),
                ("ended_at", models.DateTimeField()),
                ("seconds", models.FloatField(blank=True, null=True)),
                ("rows_written", models.BigIntegerField(blank=True, null=True)),
                (
                    "succeeded_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When a job for this date last completed. A later failure leaves it.",
                        null=True,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="occurrences",
                        to="jobs.schedule",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("schedule", "due_at"), name="one_outcome_per_date")],
            },
        ),
        migrations.CreateModel(
            name="ParameterDigest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.BigIntegerField(help_text="Of the name and the value, keyed with the secret key.")),
                ("created_at", models.DateTimeField()),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parameter_digests",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["digest", "created_at", "job"], name="job_by_parameter")],
                "constraints": [models.UniqueConstraint(fields=("job", "digest"), name="one_digest_per_parameter")],
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(max_length=50, unique=True, validators=[jobs.models.options.validate_pool_name]),
                ),
                (
                    "slots",
                    models.PositiveSmallIntegerField(
                        help_text="How many of its jobs may run at once. 0 holds them.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(256),
                        ],
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        help_text="Whose hopcontrol.yaml manages it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="StepText",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField()),
                ("step", models.TextField()),
                ("texts", models.JSONField(help_text="The label and the text of each.")),
                ("folded", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.project"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["project"], name="text_by_project")],
            },
        ),
        migrations.CreateModel(
            name="TaskOutcome",
            fields=[
                (
                    "task",
                    models.CharField(
                        help_text="Its name in Celery.", max_length=200, primary_key=True, serialize=False
                    ),
                ),
                ("ran_at", models.DateTimeField()),
                ("runs", models.PositiveBigIntegerField(default=1)),
                ("error", models.TextField(blank=True, help_text="Of the last run.")),
            ],
        ),
        migrations.CreateModel(
            name="Tracing",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="jobs.project",
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="That of the Inspection which it goes with.", max_length=64),
                ),
                ("failure", models.TextField(blank=True, help_text="Why there is none.")),
                ("tried_at", models.DateTimeField()),
                (
                    "gaps",
                    models.JSONField(
                        default=list, help_text="The file and the cause of each thing that was not followed."
                    ),
                ),
                ("digests", models.JSONField(default=dict, help_text="Of each file's bytes, by its path.")),
            ],
        ),
        migrations.CreateModel(
            name="Trouble",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "topic",
                    models.CharField(blank=True, db_index=True, help_text="Empty if a job failed.", max_length=20),
                ),
                (
                    "file",
                    models.CharField(
                        blank=True, db_index=True, help_text="Empty unless a job failed.", max_length=1000
                    ),
                ),
                (
                    "subject",
                    models.CharField(
                        db_index=True, help_text="The digest of a job's work, or a topic.", max_length=200
                    ),
                ),
                ("seen_at", models.DateTimeField(help_text="Only what comes after this can make up for it.")),
                (
                    "due_at",
                    models.DateTimeField(help_text="The latest date for which a schedule's job failed.", null=True),
                ),
                (
                    "message",
                    models.JSONField(default=dict, help_text="What was last found about a topic, as in an Alert."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("well_since", models.DateTimeField(help_text="Empty while it is wrong.", null=True)),
                (
                    "returns",
                    models.PositiveSmallIntegerField(default=0, help_text="How often it came back soon after its end."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="jobs.project",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.schedule",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "looked_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When the last look began."),
                ),
                (
                    "checked_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When the last look that ended began."
                    ),
                ),
                (
                    "unbroken_since",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When the last gap between looks ended."
                    ),
                ),
                ("worker_seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("pinged_at", models.DateTimeField(help_text="When the outside monitor last answered.", null=True)),
                (
                    "ping_problem",
                    models.TextField(blank=True, help_text="Why the last ping was not sent, or did not arrive."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WrittenFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("name", models.TextField(help_text="As its dataset is named, without secrets.")),
                (
                    "path",
                    jobs.models.encrypted.EncryptedJSONField(
                        help_text="Without links, and from the project's home if it is there. Null on a server.",
                        null=True,
                    ),
                ),
                ("host", models.CharField(max_length=300)),
                ("is_link", models.BooleanField(default=False, help_text="It was written through a link.")),
                ("size", models.BigIntegerField(null=True)),
                ("modified_ns", models.BigIntegerField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="files", to="jobs.job"
                    ),
                ),
            ],
            options={
                "ordering": ["job_id", "number"],
                "constraints": [models.UniqueConstraint(fields=("job", "number"), name="one_file_per_number")],
            },
        ),
        migrations.CreateModel(
            name="WrittenHome",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="written_home",
                        serialize=False,
                        to="jobs.project",
                    ),
                ),
                ("identity", models.CharField(help_text="Also kept beside that copy.", max_length=32, unique=True)),
                ("host", models.CharField(help_text="Where it was first written.", max_length=300)),
                ("since", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="BackfillDate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField()),
                ("previous_due_at", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("launched", "Launched"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("skipped", "Skipped"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "backfill",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dates",
                        to="jobs.backfill",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["backfill", "status", "due_at"], name="backfill_date_by_status")],
                "constraints": [
                    models.UniqueConstraint(fields=("backfill", "due_at"), name="one_run_per_backfilled_date")
                ],
            },
        ),
        migrations.CreateModel(
            name="CheckpointPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("content", jobs.models.encrypted.EncryptedBinaryField()),
                (
                    "checkpoint",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="jobs.checkpoint",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("checkpoint", "number"), name="one_page_per_number")],
            },
        ),
        migrations.CreateModel(
            name="Cue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField()),
                (
                    "dependency",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cues",
                        to="jobs.dependency",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SeenFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.CharField(help_text="A digest of its path, its size and its time.", max_length=64)),
                ("name", models.TextField(help_text="As pages show it.")),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("launched", "Launched"), ("left_alone", "Left Alone")],
                        max_length=10,
                    ),
                ),
                ("found_at", models.DateTimeField()),
                (
                    "watch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="jobs.filewatch",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["watch", "state", "id"], name="seen_file_by_state")],
                "constraints": [models.UniqueConstraint(fields=("watch", "version"), name="one_mark_per_file")],
            },
        ),
        migrations.AddField(
            model_name="job",
            name="backfill",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="jobs.backfill",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("status", "queued")),
                fields=["status", "pools", "project", "-priority", "id"],
                name="job_by_lane",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("attempt__gt", 1), ("status", "queued")),
                fields=["status", "attempt"],
                name="queued_retries",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("trigger", "schedule")),
                fields=("schedule", "due_at"),
                name="one_job_per_occurrence",
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="trouble",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="alerts", to="jobs.trouble"
            ),
        ),
    ]
