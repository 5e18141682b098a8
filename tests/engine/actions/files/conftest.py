import pytest

from tests.engine.connectors.files.trees import make_tree
from tests.engine.support import START, action, grid, pipeline, run, transform, workflow


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Also the working folder, so that options can name its files briefly."""
    monkeypatch.chdir(tmp_path)
    return make_tree(tmp_path, {"in/a.txt": "a", "in/b.csv": "bb", "in/sub/c.txt": "c", "in/empty/": "", "out/": ""})


@pytest.fixture
def act(tree):
    """Runs one action, with `lines` in its table, after other actions or with `rows` as the previous result."""

    def go(kind, *lines, succeeds=True, after=(), rows=(), **options):
        if rows:
            giving = pipeline(grid("Rows", "abcd"[: len(rows[0])], rows), transform("Give", "RowsToResult"))
            (tree / "rows.hpl").write_text(giving)
            after = [action("Give", "PIPELINE", filename=tree / "rows.hpl", wait_until_finished=True)]
        step = action("Act", kind, fields={"field": list(lines)}, **options)
        return run(workflow(START, *after, step), succeeds=succeeds)

    return go
