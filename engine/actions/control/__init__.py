"""Start, end, repeat, wait and decide."""

TYPES = {
    "ABORT": "abort:Abort",
    "DELAY": "wait_for:WaitFor",
    "DUMMY": "success:Dummy",
    "JOIN": "join:Join",
    "SET_PASSWORD_ENCODER": "set_password_encoder:SetPasswordEncoder",
    "SET_VARIABLES": "set_variables:SetVariables",
    "SIMPLE_EVAL": "simple_evaluation:SimpleEvaluation",
    "SPECIAL": "start:Start",
    "SUCCESS": "success:Success",
    "WRITE_TO_LOG": "write_to_log:WriteToLog",
}
