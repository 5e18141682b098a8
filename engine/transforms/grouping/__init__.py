"""Sort, group and deduplicate rows."""

TYPES = {
    "GroupBy": "group_by:GroupBy",
    "MemoryGroupBy": "memory_group_by:MemoryGroupBy",
    "SortRows": "sort_rows:SortRows",
}
