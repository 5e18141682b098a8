"""PostgreSQL, with COPY and set-based statements for speed."""
