from base64 import b64encode

import pytest
from django.test import Client

from tests.hopapi.client import Hop
from tests.jobs.access.fixtures import PASSWORD


@pytest.fixture
def hop(service):
    """On the shared service, where jobs run."""
    return Hop.of_service(service)


@pytest.fixture
def hop_as(make_user, project):
    """In this process, where jobs stay queued."""

    def sign_in(role):
        make_user(role)
        return Hop.of_client(
            Client(headers={"Authorization": f"Basic {b64encode(f'{role}:{PASSWORD}'.encode()).decode()}"})
        )

    return sign_in


@pytest.fixture
def idle_hop(hop_as):
    return hop_as("developer")
