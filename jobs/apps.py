from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from jobs.configuration.applying import apply_file
        from jobs.projects.configuring import file_read

        file_read.connect(apply_file)
