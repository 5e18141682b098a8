"""The REST API: thin views over the plain functions of the app."""
