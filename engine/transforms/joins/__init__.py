"""Bring streams together."""

TYPES = {
    "Append": "append:Append",
    "FuzzyMatch": "fuzzy_match:FuzzyMatch",
    "JoinRows": "join_rows:JoinRows",
    "MergeJoin": "merge_join:MergeJoin",
    "MergeRows": "merge_rows:MergeRows",
    "MultiwayMergeJoin": "multiway_merge_join:MultiwayMergeJoin",
    "SortedMerge": "sorted_merge:SortedMerge",
    "SortedSchemaMerge": "sorted_schema_merge:SortedSchemaMerge",
    "StreamLookup": "stream_lookup:StreamLookup",
    "StreamSchema": "stream_schema:StreamSchema",
}
