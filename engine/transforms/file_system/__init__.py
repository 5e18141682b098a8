"""List, check, move and zip files."""

TYPES = {
    "BinaryFileOutput": "binary_output:BinaryOutput",
    "ChangeFileEncoding": "change_encoding:ChangeEncoding",
    "FileExists": "file_checks:FileExists",
    "FileLocked": "file_checks:FileLocked",
    "FileMetadataPlugin": "file_metadata:FileMetadata",
    "FilesFromResult": "result_files:FilesFromResult",
    "FilesToResult": "result_files:FilesToResult",
    "GetFileNames": "get_file_names:GetFileNames",
    "GetFilesRowsCount": "count_rows:CountRows",
    "GetSubFolders": "get_subfolders:GetSubfolders",
    "LoadFileInput": "load_file:LoadFile",
    "ProcessFiles": "process_files:ProcessFiles",
    "ZipFile": "zip_file:ZipFile",
}
