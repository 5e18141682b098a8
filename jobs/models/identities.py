from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models

# OpenID Connect allows no more.
SUBJECT_CHARACTERS = 255


class Identity(models.Model):
    """Who a user is at the provider of single sign-on. Such a user has no password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="identity")
    issuer = models.TextField()
    subject = models.CharField(max_length=SUBJECT_CHARACTERS)
    joined_groups = models.ManyToManyField(Group, related_name="+", help_text="Those that a sign-in put the user in.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_subject")]
