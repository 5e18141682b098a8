"""Make rows from nothing."""

TYPES = {
    "DataGrid": "data_grid:DataGrid",
    "RowGenerator": "row_generator:RowGenerator",
}
