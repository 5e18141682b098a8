from tests.engine.connectors.databases.fixtures import *  # noqa: F403
