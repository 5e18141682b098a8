"""Make rows and values from nothing."""

TYPES = {
    "DataGrid": "data_grid:DataGrid",
    "Fake": "fake:Fake",
    "RandomValue": "random_value:RandomValue",
    "RowGenerator": "row_generator:RowGenerator",
    "SystemInfo": "system_info:SystemInfo",
}
