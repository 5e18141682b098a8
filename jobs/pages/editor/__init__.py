"""The editor. Its views import the engine's types only when they are called, so that an idle service stays small."""
