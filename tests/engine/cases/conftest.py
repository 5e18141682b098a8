from tests.engine.databases.fixtures import postgresql  # noqa: F401
