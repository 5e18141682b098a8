"""Tells people, by e-mail and by webhook, that something went wrong, and that it is right again."""

from jobs.alerts.sending import send_due_alerts

__all__ = ["send_due_alerts"]
