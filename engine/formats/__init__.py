"""Reading and writing the formats of users' files."""
