"""Sends a grid of rows through one transform, named "It"."""

from tests.engine.support import grid, pipeline, run, transform

ERROR_COLUMNS = {
    "nr_valuename": "n",
    "descriptions_valuename": "why",
    "fields_valuename": "on",
    "codes_valuename": "code",
}


def through(fields, rows, type, options, **settings):
    return run(pipeline(grid("Rows", fields, rows), transform("It", type, **options)), **settings)


def failure(fields, rows, type, options, **settings):
    return through(fields, rows, type, options, succeeds=False, **settings).result.reason


def with_error_hop(fields, rows, type, options):
    """The rejected rows arrive at "Bad", with a count, a description, field names and codes."""
    transforms = grid("Rows", fields, rows), transform("It", type, **options), transform("Bad", "Dummy")
    return run(pipeline(*transforms, errors=[{"source_transform": "It", "target_transform": "Bad", **ERROR_COLUMNS}]))


def listing(*fields):
    return {"fields": {"field": list(fields)}}
