"""Read and write the data sets of unit tests."""

TYPES = {
    "DataSetInput": "data_set_input:DataSetInput",
    "DataSetOutput": "data_set_output:DataSetOutput",
}
