"""Start, end, repeat, wait and decide."""

TYPES = {
    "ABORT": "abort:Abort",
    "DUMMY": "success:Dummy",
    "SPECIAL": "start:Start",
    "SUCCESS": "success:Success",
    "WRITE_TO_LOG": "write_to_log:WriteToLog",
}
