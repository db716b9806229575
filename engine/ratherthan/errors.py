"""Refusals. Each message names the cause."""


class RatherThanError(Exception):
    """Any refusal. Its text is the `cause`, then any `command` that would help."""

    def __init__(self, cause: str, *, command: str | None = None) -> None:
        super().__init__(f"{cause} {command}" if command else cause)
        self.cause, self.command = cause, command


class DataError(RatherThanError):
    """The table, or a row, does not fit the model."""


class ModelError(RatherThanError):
    """The model cannot be used: say, it gives neither one label nor one score a row."""


class QuestionError(RatherThanError):
    """The row or foil is unknown, or an option is out of range."""


class NoLineError(QuestionError):
    """A question needs labels, and the model gives scores on which no line is drawn."""
