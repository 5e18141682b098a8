"""Pass on, hold back, log or stop rows."""

TYPES = {
    "Delay": "delay:Delay",
    "Dummy": "dummy:Dummy",
}
