"""Read and write Excel and OpenDocument spreadsheets."""

TYPES = {
    "ExcelInput": "excel_input:ExcelInput",
    "TypeExitExcelWriterTransform": "excel_writer:ExcelWriter",
}
