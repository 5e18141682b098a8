"""What feeds what in a project, and what jobs really read and wrote."""
