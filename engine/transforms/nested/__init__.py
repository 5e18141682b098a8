"""Run other pipelines and workflows, and exchange rows with whatever runs this one."""

TYPES = {
    "Injector": "injector:Injector",
    "MappingInput": "mapping:MappingInput",
    "MappingOutput": "mapping:MappingOutput",
    "MetaInject": "meta_inject:MetaInject",
    "MultiMapping": "multi_mapping:MultiMapping",
    "PipelineDataProbe": "data_probe:DataProbe",
    "PipelineExecutor": "pipeline_executor:PipelineExecutor",
    "PipelineLogging": "run_logging:PipelineLogging",
    "RowsFromResult": "result_rows:RowsFromResult",
    "RowsToResult": "result_rows:RowsToResult",
    "SimpleMapping": "mapping:SimpleMapping",
    "WorkflowExecutor": "workflow_executor:WorkflowExecutor",
    "WorkflowLogging": "run_logging:WorkflowLogging",
}
