"""Pass on, hold back, log or stop rows."""

TYPES = {
    "Abort": "abort:Abort",
    "Delay": "delay:Delay",
    "Dummy": "dummy:Dummy",
    "GetVariable": "get_variables:GetVariables",
    "Sequence": "sequence:AddSequence",
    "SetVariable": "set_variables:SetVariables",
    "WriteToLog": "write_to_log:WriteToLog",
}
