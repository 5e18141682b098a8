"""Checks a hopcontrol.yaml by the service's own rules, with no data folder and no database."""

from pathlib import Path

from engine.analysis.files import Verdict
from engine.definitions.project import Project


def verdict_on_configuration(folder: Path, project: Project | None) -> Verdict:
    # Only now, so that a project with no such file does not wait for Django.
    import django
    from django.conf import settings

    if not settings.configured:
        apps = ["django.contrib.auth", "django.contrib.contenttypes", "jobs"]
        settings.configure(INSTALLED_APPS=apps, USE_I18N=False, TIME_ZONE="UTC")
        django.setup()
    from jobs.configuration.checking import check_configuration

    return check_configuration(folder, project)
