"""The subcommands of `hopcontrol`, one module each, with a `main(arguments) -> int`."""
