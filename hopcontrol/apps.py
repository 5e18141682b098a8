from django.apps import AppConfig


class ServiceConfig(AppConfig):
    name = "hopcontrol"

    def ready(self) -> None:
        # Tasks are sent through the default Celery app, which this import sets.
        import hopcontrol.celery  # noqa: F401
