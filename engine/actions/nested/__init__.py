"""Run pipelines and workflows."""

TYPES = {
    "PIPELINE": "pipeline:RunPipeline",
    "WORKFLOW": "workflow:RunWorkflow",
}
