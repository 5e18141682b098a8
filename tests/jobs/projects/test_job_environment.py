from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from hopapi.projects import opened
from jobs import migrations
from jobs.models import Project, ProjectSettings
from jobs.projects.job_environment import hop_environment, job_environment

SWITCHES = "-Xmx1g -DHOP_EMPTY_STRING_DIFFERS_FROM_NULL=Y -DHOP_PASSWORD_ENCODER_PLUGIN=AES2"
SECRETS = "-DHOP_AES_ENCODER_KEY=sesame -DDB=postgres://ann:sesame@db/x -Djavax.net.ssl.keyStorePassword=sesame"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in ("HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE", "HOP_LICENSE_KEY", "HOP_SERVER_PASSWORD"):
        monkeypatch.setenv(name, "sesame")
    monkeypatch.setenv("HOP_OPTIONS", f"{SWITCHES} {SECRETS}")
    monkeypatch.setenv("HOP_STAGE", "prod")


def test_every_job_gets_the_switches_and_none_of_the_secrets(settings):
    settings.JOB_ENVIRONMENT = ["HOP_*"]
    given = job_environment()
    assert (given["HOP_OPTIONS"], given["HOP_STAGE"]) == (SWITCHES, "prod")
    assert not [name for name, value in given.items() if "sesame" in value]


def test_a_grant_gives_what_it_names_but_never_the_services_own_password():
    given = hop_environment(["HOP_AES_*"])
    assert given["HOP_OPTIONS"] == f"{SWITCHES} -DHOP_AES_ENCODER_KEY=sesame"
    assert "HOP_AES_ENCODER_KEY_FILE" in given and "HOP_LICENSE_KEY" not in given
    assert "HOP_SERVER_PASSWORD" not in hop_environment(["*"])


@pytest.mark.parametrize(("projects", "keeps_them"), [(1, True), (2, False)])
def test_an_upgrade_leaves_them_to_the_only_project(db, tmp_path, projects, keeps_them):
    project, *_ = [Project.objects.create(name=f"p{number}", folder=str(tmp_path)) for number in range(projects)]
    assert "DB" not in opened(project).variables
    [file] = Path(migrations.__file__).parent.glob("*_worker_secrets_of_the_only_project.py")
    import_module(f"jobs.migrations.{file.stem}").grant_to_the_only_project(apps, None)
    assert ("DB" in opened(project).variables) == keeps_them
    assert ProjectSettings.objects.count() == keeps_them
