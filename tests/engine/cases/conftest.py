from tests.engine.connectors.databases.fixtures import postgresql  # noqa: F401
