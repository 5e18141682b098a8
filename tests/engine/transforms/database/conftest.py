from tests.engine.databases.fixtures import *  # noqa: F403
