"""Run other pipelines and workflows, and exchange rows with whatever runs this one."""

TYPES = {
    "Injector": "injector:Injector",
    "RowsFromResult": "result_rows:RowsFromResult",
    "RowsToResult": "result_rows:RowsToResult",
}
