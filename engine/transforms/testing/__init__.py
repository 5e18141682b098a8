"""Run unit tests, and read and write their data sets."""

TYPES = {
    "DataSetInput": "data_set_input:DataSetInput",
    "DataSetOutput": "data_set_output:DataSetOutput",
    "ExecuteTests": "execute_tests:ExecuteTests",
}
