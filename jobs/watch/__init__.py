"""Notices what did not happen. It runs beside the web server and beat, since a worker may be what is missing."""
