"""Bring streams together."""

TYPES = {
    "MergeJoin": "merge_join:MergeJoin",
    "StreamLookup": "stream_lookup:StreamLookup",
}
