"""What each kind of database does in its own way. `kinds` loads the one that a connection needs."""
