"""What is known of a project without running it: its fields, its problems and its lineage."""
