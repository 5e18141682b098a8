"""What the editor does to a pipeline or workflow, as pure functions of the file's bytes."""

from engine.editing.edits import apply_edit
from engine.editing.outlining import outline, palette

__all__ = ["apply_edit", "outline", "palette"]
