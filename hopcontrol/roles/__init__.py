"""The three kinds of process that make up the service. Import these only once Django is set up."""
