from tests.engine.actions.files.conftest import act, tree  # noqa: F401
