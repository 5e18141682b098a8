"""Run users' scripts."""

TYPES = {
    "EVAL": "evaluate_script:EvaluateScript",
}
