"""Run pipeline unit tests."""

TYPES = {"RunPipelineTests": "run_pipeline_tests:RunPipelineTests"}
