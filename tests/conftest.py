"""Sets Django up for every test, on a data folder of its own, and gives the fixtures that service tests share.

With TEST_ON_SERVERS=1, the service's tests use a PostgreSQL and a Redis that they start, in place of SQLite.
With TEST_TINY_BATCHES=1, a batch has at most three rows, and the shortcuts for few rows are off.
"""

import atexit
import os
import tempfile
from contextlib import ExitStack

import django

from engine.values import sizes

# Before the modules that take these over are imported.
if os.environ.get("TEST_TINY_BATCHES"):
    sizes.BATCH_ROWS, sizes.FEW_ROWS, sizes.FEWEST_FOR_A_SET = 3, 1, 2

from tests.jobs.service import configures_a_service

_lasting = ExitStack()
atexit.register(_lasting.close)

# Whatever service the developer's shell points at, tests never reach it.
for name in list(filter(configures_a_service, os.environ)):
    del os.environ[name]
os.environ["DJANGO_SETTINGS_MODULE"] = "hopcontrol.settings"
os.environ["HOPCONTROL_DATA_DIR"] = _lasting.enter_context(tempfile.TemporaryDirectory(prefix="hopcontrol-tests-"))

if os.environ.get("TEST_ON_SERVERS"):
    from tests.servers.postgresql import running_postgresql
    from tests.servers.redis import running_redis

    os.environ["DATABASE_URL"] = _lasting.enter_context(running_postgresql()).url("postgres")
    os.environ["REDIS_URL"] = _lasting.enter_context(running_redis())

django.setup()

from tests.browser.fixtures import browse, chromium, page  # noqa: E402, F401
from tests.jobs.access.fixtures import client_as, make_user  # noqa: E402, F401
from tests.jobs.fixtures import *  # noqa: E402, F403

# With it inherited, xdist's workers would set Django up before they read this file, and all share one database.
del os.environ["DJANGO_SETTINGS_MODULE"]
