"""Refusals. Each message names the cause."""


class RatherThanError(Exception):
    """The input cannot be used. Its text is the `cause`, then any `command` that would help."""

    def __init__(self, cause: str, *, command: str | None = None) -> None:
        super().__init__(f"{cause} {command}" if command else cause)
        self.cause, self.command = cause, command


class DataError(RatherThanError):
    """The table, or a row, does not fit the model."""


class ModelError(RatherThanError):
    """The model cannot be used as a classifier."""


class QuestionError(RatherThanError):
    """The question names something unknown or is out of range."""


class NoLineError(QuestionError):
    """A question needs labels, and the model gives scores on which no line is drawn."""
