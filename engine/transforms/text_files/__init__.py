"""Read and write delimited, fixed-width and properties files."""

TYPES = {
    "CSVInput": "csv_input:CsvInput",
    "PropertyInput": "property_input:PropertyInput",
    "PropertyOutput": "property_output:PropertyOutput",
    "TextFileInput2": "text_file_input:TextFileInput",
    "TextFileInput": "text_file_input:TextFileInput",
    "TextFileOutput": "text_file_output:TextFileOutput",
}
