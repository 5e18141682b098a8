"""Read and write delimited, fixed-width and properties files."""

TYPES = {
    "CSVInput": "csv_input:CsvInput",
    "TextFileOutput": "text_file_output:TextFileOutput",
}
