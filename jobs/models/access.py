from django.conf import settings
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    DEVELOPER = "developer"
    ADMIN = "admin"


class Membership(models.Model):
    """A user's role. One of Django's superusers is an admin without it."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    role = models.CharField(max_length=10, choices=Role)


class ApiToken(models.Model):
    """Signs in as its user. The token itself is shown once and never stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=200, help_text="What will use it.")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12, help_text="How it starts.")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.name} ({self.hint}…)"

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
