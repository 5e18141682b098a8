"""Sort, group and deduplicate rows."""

TYPES = {
    "AnalyticQuery": "analytic_query:AnalyticQuery",
    "GroupBy": "group_by:GroupBy",
    "MemoryGroupBy": "memory_group_by:MemoryGroupBy",
    "SortRows": "sort_rows:SortRows",
    "Unique": "unique:Unique",
    "UniqueRowsByHashSet": "unique_by_hash_set:UniqueRowsByHashSet",
}
