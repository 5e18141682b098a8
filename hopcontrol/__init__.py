"""The Django project, its Celery app, and the `hopcontrol` command."""
