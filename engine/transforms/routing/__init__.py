"""Choose a row's way by a condition."""

TYPES = {
    "FilterRows": "filter_rows:FilterRows",
    "SwitchCase": "switch_case:SwitchCase",
}
