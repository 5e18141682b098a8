"""Read and write delimited, fixed-width and properties files."""

TYPES = {
    "CSVInput": "csv_input:CsvInput",
    "TextFileInput": "text_file_input:TextFileInput",
    "TextFileInput2": "text_file_input:TextFileInput",
    "TextFileOutput": "text_file_output:TextFileOutput",
}
