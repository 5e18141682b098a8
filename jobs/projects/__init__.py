"""Projects: their repositories, commits, lasting homes and settings. docs/projects.md describes them."""
