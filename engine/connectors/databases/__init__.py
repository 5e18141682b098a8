"""Relational databases: connections, SQL, and the way between their types and Hop's."""
