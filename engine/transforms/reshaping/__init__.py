"""Turn rows into columns, and columns into rows."""

TYPES = {
    "CloneRow": "clone_row:CloneRow",
    "ClosureGenerator": "closure_generator:ClosureGenerator",
    "Denormaliser": "denormaliser:Denormaliser",
    "Flattener": "flattener:Flattener",
    "Flatterner": "flattener:Flattener",
    "Normaliser": "normaliser:Normaliser",
}
