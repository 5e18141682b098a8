"""Choose a row's way by a condition, or take a sample of rows."""

TYPES = {
    "FilterRows": "filter_rows:FilterRows",
    "ReservoirSampling": "reservoir_sampling:ReservoirSampling",
    "SampleRows": "sample_rows:SampleRows",
    "SwitchCase": "switch_case:SwitchCase",
}
