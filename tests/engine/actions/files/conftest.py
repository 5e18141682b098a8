import pytest

from tests.engine.files.trees import make_tree
from tests.engine.support import START, action, run, workflow


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Also the working folder, so that options can name its files briefly."""
    monkeypatch.chdir(tmp_path)
    return make_tree(tmp_path, {"in/a.txt": "a", "in/b.csv": "bb", "in/sub/c.txt": "c", "in/empty/": "", "out/": ""})


@pytest.fixture
def act(tree):
    def go(kind, *lines, succeeds=True, after=(), **options):
        step = action("Act", kind, fields={"field": list(lines)}, **options)
        return run(workflow(START, *after, step), succeeds=succeeds)

    return go
