"""Sets Django up for every test, on a data folder of its own, and gives the fixtures that service tests share."""

import atexit
import os
import shutil
import tempfile

import django

_DATA_DIR = tempfile.mkdtemp(prefix="hopcontrol-tests-")
atexit.register(shutil.rmtree, _DATA_DIR, ignore_errors=True)

# Whatever service the developer's shell points at, tests never reach it.
for name in (
    "DATABASE_URL",
    "REDIS_URL",
    "EMAIL_URL",
    *(name for name in os.environ if name.startswith("HOPCONTROL_")),
):
    os.environ.pop(name, None)
os.environ.update(DJANGO_SETTINGS_MODULE="hopcontrol.settings", HOPCONTROL_DATA_DIR=_DATA_DIR)
django.setup()

from tests.jobs.access.fixtures import client_as, make_user  # noqa: E402, F401
from tests.jobs.fixtures import *  # noqa: E402, F403
