"""The pages: thin views over the plain functions of the app. Their templates are in templates/."""
