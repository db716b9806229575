"""Refusals. Each message names the cause."""


class RatherThanError(Exception):
    """The input cannot be used."""


class DataError(RatherThanError):
    """The table, or a row, does not fit the model."""


class ModelError(RatherThanError):
    """The model cannot be used as a classifier."""


class QuestionError(RatherThanError):
    """The question names something unknown or is out of range."""
