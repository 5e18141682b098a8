"""Using the service's own database: through outages, from a small pool, and for large tables."""
