from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        # Tasks are sent through the default Celery app, which this import sets.
        import hopcontrol.celery  # noqa: F401
