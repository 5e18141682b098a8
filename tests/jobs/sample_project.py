"""A small project with a file for each way in which a job can go."""

from tests.engine.support import START, action, grid, pipeline, transform, workflow


def _endless(**info):
    return pipeline(
        transform(
            "Rows",
            "RowGenerator",
            never_ending=True,
            interval_in_ms=20,
            row_time_field="now",
            last_time_field="before",
            fields={"field": [{"name": "word", "type": "String", "nullif": "hello"}]},
        ),
        transform("Out", "Dummy"),
        **info,
    )


def _says(message):
    return action("Say", "WRITE_TO_LOG", loglevel="Basic", logsubject="Note", logmessage=message)


FILES = {
    "trivial.hpl": pipeline(grid("Rows", ["n:Integer"], [[1], [2], [3]]), transform("Out", "Dummy"), name="trivial"),
    "endless.hpl": _endless(
        name="endless", capture_transform_performance=True, transform_performance_capturing_delay=100
    ),
    "greet.hwf": workflow(START, _says("Hello ${WHO} ${DB_PASSWORD}"), parameters={"WHO": "world"}, name="greet"),
    "fails.hwf": workflow(START, action("Give up", "ABORT", message="No luck ${DB_PASSWORD}"), name="fails"),
    "nested.hwf": workflow(START, action("Child", "PIPELINE", filename="${PROJECT_HOME}/trivial.hpl"), name="nested"),
    "broken.hpl": "<pipeline><info>",
}


def write_sample_project(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in FILES.items():
        (folder / name).write_text(content)
    return folder
