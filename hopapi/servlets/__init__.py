"""The views, which read a request and answer it in Hop's words."""
