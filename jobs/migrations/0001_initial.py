import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import jobs.models.encrypted
import jobs.models.options
import jobs.models.preferences
import jobs.models.schedules


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("needed_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("content", jobs.models.encrypted.EncryptedBinaryField(help_text="Compressed.")),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.CharField(help_text="The .hpl or .hwf, from the project's home.", max_length=1000)),
                (
                    "parameters",
                    jobs.models.encrypted.EncryptedJSONField(
                        blank=True, default=dict, validators=[jobs.models.options.validate_parameters]
                    ),
                ),
                (
                    "run_configuration",
                    models.CharField(blank=True, help_text="Empty for the project's default.", max_length=200),
                ),
                (
                    "log_level",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("Nothing", "Nothing"),
                            ("Error", "Error"),
                            ("Minimal", "Minimal"),
                            ("Basic", "Basic"),
                            ("Detailed", "Detailed"),
                            ("Debug", "Debug"),
                            ("Rowlevel", "Rowlevel"),
                        ],
                        help_text="Empty for the server's.",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.SmallIntegerField(
                        default=0,
                        help_text="Higher goes first.",
                        validators=[
                            django.core.validators.MinValueValidator(-100),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "time_limit_seconds",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(31622400),
                        ],
                    ),
                ),
                (
                    "memory_limit_mb",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(16777216),
                        ],
                    ),
                ),
                (
                    "retries",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="How often to try again after a failure.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "retry_delay_seconds",
                    models.PositiveIntegerField(
                        default=60,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(31622400),
                        ],
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("kind", models.CharField(choices=[("pipeline", "Pipeline"), ("workflow", "Workflow")], max_length=10)),
                ("name", models.CharField(help_text="Of the pipeline or workflow.", max_length=1000)),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("page", "Page"),
                            ("api", "REST API"),
                            ("hop", "Hop client"),
                            ("schedule", "Schedule"),
                            ("retry", "Retry"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "started_by",
                    models.CharField(blank=True, help_text="The user's or the schedule's name.", max_length=200),
                ),
                ("due_at", models.DateTimeField(blank=True, help_text="The occurrence of the schedule.", null=True)),
                ("attempt", models.PositiveSmallIntegerField(default=1)),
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
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, help_text="Why it has this status.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("not_before", models.DateTimeField(blank=True, null=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("worker_name", models.CharField(blank=True, max_length=300)),
                ("cancel_reason", models.TextField(blank=True, help_text="Set once someone has asked to cancel it.")),
                ("paused", models.BooleanField(default=False)),
                (
                    "usual_seconds",
                    models.FloatField(
                        blank=True, help_text="The median of its file's latest completed runs.", null=True
                    ),
                ),
                ("cpu_seconds", models.FloatField(blank=True, null=True)),
                ("peak_memory_bytes", models.BigIntegerField(blank=True, null=True)),
                ("log_lines", models.PositiveIntegerField(default=0)),
                (
                    "first_error_line",
                    models.PositiveIntegerField(blank=True, help_text="Lines count from 0.", null=True),
                ),
                (
                    "executions_omitted",
                    models.PositiveIntegerField(default=0, help_text="Nested runs of which nothing is kept."),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        blank=True,
                        help_text="The job that this one repeats.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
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
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("folder", models.TextField(blank=True, help_text="The folder that `serve --project` named.")),
                ("commit", models.CharField(blank=True, help_text="The commit that new jobs run.", max_length=64)),
                (
                    "run_configurations",
                    models.JSONField(default=dict, help_text="Their names for each kind, the default first."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="LoginFailure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "username",
                    models.CharField(help_text="A digest: people type passwords into that field too.", max_length=64),
                ),
                ("address", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="Preferences",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "keep_days",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="How long finished jobs are kept. 0 keeps them for ever.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "alert_emails",
                    models.TextField(
                        blank=True,
                        help_text="Separated by commas.",
                        validators=[jobs.models.preferences.validate_addresses],
                    ),
                ),
                (
                    "alert_webhook",
                    jobs.models.encrypted.EncryptedTextField(
                        blank=True, default="", validators=[django.core.validators.URLValidator(["http", "https"])]
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Queue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "max_parallel",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="0 holds every queued job.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(256),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredDefinition",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", jobs.models.encrypted.EncryptedBinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "definition",
                    jobs.models.encrypted.EncryptedBinaryField(
                        default=b"", help_text="The XML of a pipeline or workflow."
                    ),
                ),
                ("archive", jobs.models.encrypted.EncryptedBinaryField(default=b"", help_text="Or an export zip.")),
                ("entry", models.TextField(blank=True, help_text="The file to run in the zip.")),
                (
                    "metadata",
                    jobs.models.encrypted.EncryptedJSONField(default=dict, help_text="Hop's metadata export."),
                ),
                ("variables", jobs.models.encrypted.EncryptedJSONField(default=dict)),
                ("start_action", models.TextField(blank=True)),
                (
                    "previous_result",
                    jobs.models.encrypted.EncryptedBinaryField(
                        default=b"", help_text="Hop's XML of the rows and files to start with."
                    ),
                ),
                ("log_file", models.JSONField(default=dict, help_text="Its `name`, `append` and `create_folder`.")),
                (
                    "answer",
                    models.JSONField(
                        default=dict, help_text="A web service's `transform`, `field` and `status_field`."
                    ),
                ),
                ("watched_variables", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=300)),
                ("machine", models.CharField(max_length=300)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("seen_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("suspected_at", models.DateTimeField(help_text="When the reaper found it silent.", null=True)),
                (
                    "holding",
                    models.CharField(blank=True, help_text="Why it takes no jobs, if it does not.", max_length=100),
                ),
                ("cores", models.FloatField(default=0)),
                ("cores_used", models.FloatField(default=0)),
                ("memory_bytes", models.BigIntegerField(default=0)),
                ("memory_used_bytes", models.BigIntegerField(default=0)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="What will use it.", max_length=200)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("hint", models.CharField(help_text="How it starts.", max_length=12)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("username", models.CharField(max_length=200)),
                ("action", models.CharField(max_length=50)),
                ("subject", models.TextField(blank=True)),
                ("detail", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["-created_at", "-id"],
                "indexes": [
                    models.Index(fields=["created_at", "id"], name="audit_by_time"),
                    models.Index(fields=["username", "created_at", "id"], name="audit_by_user"),
                    models.Index(fields=["action", "created_at", "id"], name="audit_by_action"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Handback",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                (
                    "result",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=dict, help_text="Its rows and files, as the tags of Hop's XML."
                    ),
                ),
                (
                    "variables",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=dict, help_text="Those that its submission watches."
                    ),
                ),
                (
                    "answer",
                    jobs.models.encrypted.EncryptedBinaryField(
                        default=b"", help_text="A web service's, until it is sent."
                    ),
                ),
                ("answer_status", models.PositiveSmallIntegerField(default=200)),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event", models.CharField(choices=[("failed", "Failed"), ("recovered", "Recovered")], max_length=10)),
                ("channel", models.CharField(choices=[("email", "Email"), ("webhook", "Webhook")], max_length=10)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Inspection",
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
                    models.CharField(help_text="Of the files and the settings that were checked.", max_length=64),
                ),
                ("problems", models.JSONField(default=list)),
                ("environment_files", models.JSONField(default=list, help_text="Those that can be chosen.")),
                (
                    "connections",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=dict, help_text="Those of its metadata, without their passwords."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProjectSettings",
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
                ("environment_file", models.TextField(blank=True, help_text="From the project's home.")),
                ("variables", jobs.models.encrypted.EncryptedJSONField(default=dict)),
                ("secrets", jobs.models.encrypted.EncryptedJSONField(default=dict)),
                (
                    "connections",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=dict, help_text="The fields of a Connection, by its name."
                    ),
                ),
                (
                    "path_prefixes",
                    jobs.models.encrypted.EncryptedJSONField(
                        default=dict, help_text="What each prefix is replaced by."
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Repository",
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
                ("url", models.CharField(help_text="HTTPS, SSH or file://.", max_length=2000)),
                ("branch", models.CharField(blank=True, help_text="Empty follows the default branch.", max_length=250)),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="The project's home inside the repository.", max_length=1000
                    ),
                ),
                (
                    "username",
                    models.CharField(blank=True, help_text="Only if the token needs a particular one.", max_length=200),
                ),
                ("token", jobs.models.encrypted.EncryptedTextField(blank=True, help_text="For HTTPS.")),
                (
                    "ssh_key",
                    jobs.models.encrypted.EncryptedTextField(
                        blank=True, help_text="A private key without a passphrase."
                    ),
                ),
                (
                    "host_keys",
                    models.TextField(blank=True, help_text="Lines of known_hosts. Empty trusts the first key seen."),
                ),
                ("webhook_secret", jobs.models.encrypted.EncryptedTextField(blank=True)),
                (
                    "sync_seconds",
                    models.PositiveIntegerField(
                        default=60,
                        help_text="0 turns the timer off.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(31622400),
                        ],
                    ),
                ),
                ("next_sync_at", models.DateTimeField(blank=True, null=True)),
                ("synced_at", models.DateTimeField(blank=True, help_text="The last sync that succeeded.", null=True)),
                ("sync_error", models.TextField(blank=True, help_text="Why the last sync failed.")),
                ("last_sync_begun", models.PositiveBigIntegerField(default=0)),
                ("last_sync_ended", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="project",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="jobs.project",
            ),
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.CharField(help_text="The .hpl or .hwf, from the project's home.", max_length=1000)),
                (
                    "parameters",
                    jobs.models.encrypted.EncryptedJSONField(
                        blank=True, default=dict, validators=[jobs.models.options.validate_parameters]
                    ),
                ),
                (
                    "run_configuration",
                    models.CharField(blank=True, help_text="Empty for the project's default.", max_length=200),
                ),
                (
                    "log_level",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("Nothing", "Nothing"),
                            ("Error", "Error"),
                            ("Minimal", "Minimal"),
                            ("Basic", "Basic"),
                            ("Detailed", "Detailed"),
                            ("Debug", "Debug"),
                            ("Rowlevel", "Rowlevel"),
                        ],
                        help_text="Empty for the server's.",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.SmallIntegerField(
                        default=0,
                        help_text="Higher goes first.",
                        validators=[
                            django.core.validators.MinValueValidator(-100),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "time_limit_seconds",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(31622400),
                        ],
                    ),
                ),
                (
                    "memory_limit_mb",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(16777216),
                        ],
                    ),
                ),
                (
                    "retries",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="How often to try again after a failure.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "retry_delay_seconds",
                    models.PositiveIntegerField(
                        default=60,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(31622400),
                        ],
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=200)),
                ("enabled", models.BooleanField(default=True)),
                (
                    "cron",
                    models.CharField(
                        blank=True, help_text="Minute, hour, day of month, month, day of week.", max_length=400
                    ),
                ),
                (
                    "every",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        blank=True,
                        choices=[("minutes", "Minutes"), ("hours", "Hours"), ("days", "Days")],
                        max_length=10,
                    ),
                ),
                (
                    "starts_at",
                    models.DateTimeField(blank=True, help_text="Intervals count from it. Empty for now.", null=True),
                ),
                ("time_zone", models.CharField(default=jobs.models.schedules.servers_zone, max_length=100)),
                (
                    "overlap",
                    models.CharField(
                        choices=[
                            ("skip", "Skip the new run"),
                            ("queue", "Queue it behind"),
                            ("allow", "Allow both at once"),
                        ],
                        default="skip",
                        help_text="When a job of its own has not ended yet.",
                        max_length=10,
                    ),
                ),
                (
                    "catch_up",
                    models.CharField(
                        choices=[
                            ("latest", "Run the latest missed"),
                            ("all", "Run all that were missed"),
                            ("none", "Run none of them"),
                        ],
                        default="latest",
                        help_text="When the service was down at its time.",
                        max_length=10,
                    ),
                ),
                (
                    "next_run_at",
                    models.DateTimeField(
                        blank=True,
                        db_index=True,
                        help_text="Its first occurrence that has neither a job nor a skip.",
                        null=True,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="schedules", to="jobs.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="job",
            name="schedule",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="jobs",
                to="jobs.schedule",
            ),
        ),
        migrations.CreateModel(
            name="Sniff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("request", models.JSONField()),
                ("reply", jobs.models.encrypted.EncryptedJSONField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sniffs", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="submission",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="jobs",
                to="jobs.submission",
            ),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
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
                (
                    "bucket",
                    models.PositiveIntegerField(
                        help_text="The most seconds that they ran. 0 for those that ran longer."
                    ),
                ),
                ("jobs", models.PositiveBigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("status", "bucket"), name="one_tally_per_bucket")],
            },
        ),
        migrations.AddField(
            model_name="job",
            name="worker",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="jobs.worker",
            ),
        ),
        migrations.CreateModel(
            name="DefinitionFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(help_text="From the project's home.", max_length=1000)),
                ("kind", models.CharField(choices=[("pipeline", "Pipeline"), ("workflow", "Workflow")], max_length=10)),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("parameters", models.JSONField(default=list, help_text="The name, default and description of each.")),
                ("problems", models.JSONField(default=list, help_text="Why it cannot run.")),
                ("warnings", models.JSONField(default=list, help_text="What may be a mistake.")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="jobs.project"
                    ),
                ),
            ],
            options={
                "ordering": ["path"],
                "constraints": [models.UniqueConstraint(fields=("project", "path"), name="one_file_per_path")],
            },
        ),
        migrations.CreateModel(
            name="Commit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hash", models.CharField(max_length=64)),
                ("branch", models.CharField(max_length=250)),
                ("folder", models.CharField(blank=True, max_length=1000)),
                ("subject", models.TextField(blank=True)),
                ("author", models.TextField(blank=True)),
                ("notices", models.JSONField(default=list, help_text="What was left out, and why.")),
                ("entries", models.JSONField(help_text="The fields of an Entry, by its path.")),
                ("digest", models.CharField(help_text="Of the entries.", max_length=64)),
                ("fetched_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="commits", to="jobs.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "hash"), name="one_commit_per_hash")],
            },
        ),
        migrations.CreateModel(
            name="LogChunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_line", models.PositiveIntegerField()),
                ("end_line", models.PositiveIntegerField(help_text="The first line of the next chunk.")),
                ("packed", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log_chunks",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("job", "end_line"), name="one_chunk_per_place")],
            },
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_due_at", models.DateTimeField()),
                ("last_due_at", models.DateTimeField()),
                ("count", models.PositiveIntegerField(default=1)),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "schedule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="jobs.schedule",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
                "indexes": [models.Index(fields=["schedule", "created_at", "id"], name="skip_by_schedule")],
            },
        ),
        migrations.CreateModel(
            name="Execution",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(help_text="In the order in which they started.")),
                ("uid", models.CharField(db_index=True, help_text="The engine's id for it.", max_length=36)),
                ("parent_uid", models.CharField(blank=True, max_length=36)),
                ("caller_id", models.CharField(blank=True, help_text="In the parent's snapshot.", max_length=100)),
                ("caller", models.TextField(blank=True, help_text="The action or transform that started it.")),
                ("kind", models.CharField(choices=[("pipeline", "Pipeline"), ("workflow", "Workflow")], max_length=10)),
                ("name", models.TextField()),
                ("status", models.CharField(help_text="In Hop's words.", max_length=30)),
                (
                    "snapshot",
                    models.JSONField(help_text="The engine's snapshot, with `samples`, `first_line` and `end_line`."),
                ),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="executions",
                        to="jobs.job",
                    ),
                ),
                (
                    "stored_definition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="executions",
                        to="jobs.storeddefinition",
                    ),
                ),
            ],
            options={
                "ordering": ["job_id", "number"],
                "constraints": [models.UniqueConstraint(fields=("job", "number"), name="one_execution_per_number")],
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["created_at", "id"], name="job_by_time"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "created_at", "id"], name="job_by_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["project", "created_at", "id"], name="job_by_project"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["project", "status", "created_at", "id"], name="job_by_project_and_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["schedule", "status", "created_at", "id"], name="job_by_schedule_and_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["schedule", "created_at", "id"], name="job_by_schedule"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["file", "created_at", "id"], name="job_by_file"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["file", "status", "created_at", "id"], name="job_by_file_and_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["file", "project", "created_at", "id"], name="job_by_project_file"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["file", "project", "status", "created_at", "id"], name="job_by_project_file_and_status"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["name", "created_at", "id"], name="job_by_name"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "-priority", "id"], name="job_by_turn"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("schedule", "due_at"), name="one_job_per_occurrence"),
        ),
    ]
