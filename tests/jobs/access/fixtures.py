"""A user of each role. tests/conftest.py offers these fixtures to every test."""

import pytest
from django.test import Client

from jobs.access.users import add_user

PASSWORD = "correct horse"


@pytest.fixture
def make_user(db):
    """The user is named after the role, unless a name is given. With a project, they have the role only there."""

    def make(role, name="", project=None):
        user = add_user(name or role, PASSWORD, None if project else role, by="setup")
        if project:
            user.grants.create(project=project, role=role)
        return user

    return make


@pytest.fixture
def client_as(make_user):
    """Django's test client, signed in with a role. It serves for pages and for the REST API."""

    def sign_in(role, project=None):
        client = Client()
        client.force_login(make_user(role, project=project))
        return client

    return sign_in
