"""What a project declares in its hopcontrol.yaml. jobs.projects.configuring decides when it is applied."""
