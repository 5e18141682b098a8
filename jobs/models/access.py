from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from jobs.models.projects import Project


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    DEVELOPER = "developer"
    ADMIN = "admin"


class Grant(models.Model):
    """The role of a user or a group. An admin in all projects is an admin of the service, as a superuser is."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="grants")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="grants")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", help_text="Empty for all.")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(user=None) ^ models.Q(group=None), name="a_user_or_a_group"),
            models.UniqueConstraint(
                *(Coalesce(name, 0, output_field=models.BigIntegerField()) for name in ("user", "group", "project")),
                name="one_role_per_project",
            ),
        ]

    @property
    def holder(self) -> str:
        return f"The user {self.user}" if self.user else f"The group {self.group}"


class ApiToken(models.Model):
    """Signs in as its user. The token itself is shown once and never stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=200, help_text="What will use it.")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12, help_text="How it starts.")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", help_text="The only one for it.")
    role = models.CharField(max_length=10, choices=Role, null=True, help_text="The most that it may do.")

    def __str__(self) -> str:
        return f"{self.name} ({self.hint}…)"

    @property
    def is_limited(self) -> bool:
        return self.project_id is not None or self.role not in (None, Role.ADMIN)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class LoginFailure(models.Model):
    """A wrong password, kept while it counts towards a lock-out."""

    username = models.CharField(max_length=64, help_text="A digest: people type passwords into that field too.")
    address = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class AuditEntry(models.Model):
    """Who did what. It holds names, not references, so that it outlives what it tells of."""

    created_at = models.DateTimeField(default=timezone.now)
    username = models.CharField(max_length=200)
    action = models.CharField(max_length=50)
    subject = models.TextField(blank=True)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-created_at", "-id"]
        indexes = [
            models.Index(fields=["created_at", "id"], name="audit_by_time"),
            models.Index(fields=["username", "created_at", "id"], name="audit_by_user"),
            models.Index(fields=["action", "created_at", "id"], name="audit_by_action"),
        ]
