"""What the commands share that talk to a running service. It loads neither Django nor the engine."""
