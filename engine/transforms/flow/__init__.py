"""Pass on, hold back, log or stop rows, and exchange values with variables."""

TYPES = {
    "Abort": "abort:Abort",
    "BlockingTransform": "blocking:Blocking",
    "BlockUntilTransformsFinish": "blocking:BlockUntilTransformsFinish",
    "Delay": "delay:Delay",
    "DetectEmptyStream": "stream_ends:DetectEmptyStream",
    "DetectLastRow": "stream_ends:DetectLastRow",
    "Dummy": "dummy:Dummy",
    "GetVariable": "get_variables:GetVariables",
    "Sequence": "sequence:AddSequence",
    "SetVariable": "set_variables:SetVariables",
    "WriteToLog": "write_to_log:WriteToLog",
}
