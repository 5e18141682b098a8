"""What a developer is editing in the browser, and how it gets into the project."""
