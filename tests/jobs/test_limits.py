import ast
from collections import Counter
from pathlib import Path

from jobs import limits
from jobs.outputs.previews import _of_text


def test_no_limit_takes_the_place_of_another():
    statements = ast.parse(Path(limits.__file__).read_text()).body
    names = Counter(target.id for each in statements if isinstance(each, ast.Assign) for target in each.targets)
    assert [name for name, count in names.items() if count > 1] == []


def test_the_preview_of_a_jobs_file_has_a_hundred_rows():
    preview = _of_text(b"a,b\n" * 150, ".csv", False)
    assert len(preview.rows) == 100 and preview.is_partial
