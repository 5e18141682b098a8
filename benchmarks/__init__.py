"""Times Hop Control, and Apache Hop beside it. docs/performance.md has the method."""
