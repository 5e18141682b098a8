"""Create, copy, check and pack files and folders."""

TYPES = {
    "WRITE_TO_FILE": "write_to_file:WriteToFile",
}
