from jobs.drafts.editing import change
from tests.engine.support import dummy, pipeline, transform


def as_bytes(xml):
    return xml if isinstance(xml, bytes) else xml.encode()


FILE = as_bytes(pipeline(transform("Query", "TableInput", sql="select 1", limit="0"), dummy("Out")))
MINE = FILE.replace(b"select 1", b"select 2")
THEIRS = FILE.replace(b"<limit>0", b"<limit>9")
BOTH = MINE.replace(b"<limit>0", b"<limit>9")


def edited(draft, content=MINE):
    change(draft, draft.version, content)
    return draft


def never(question):
    raise AssertionError(question)
