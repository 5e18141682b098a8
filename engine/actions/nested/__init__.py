"""Run pipelines and workflows."""

TYPES = {
    "EndRepeat": "repeat:EndRepeat",
    "PIPELINE": "pipeline:RunPipeline",
    "Repeat": "repeat:Repeat",
    "WORKFLOW": "workflow:RunWorkflow",
}
