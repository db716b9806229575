from .answers.parts import CausalContrast, Cause, Difference, Flip, Responsibility
from .cases import answer, ask
from .phrases import some, statement, variable_value_text
from .questions.answer import BifactualAnswer, CausalAnswer, CausalQuestion, ExplanationAnswer
from .questions.claims.result import ClaimCheck
from .situation import Situation
from .stored import MAX_BYTES, read_bytes, read_json
from .structure import Structure, Variable, brief
from .trimming import news

__all__ = [
    "MAX_BYTES",
    "BifactualAnswer",
    "CausalAnswer",
    "CausalContrast",
    "CausalQuestion",
    "Cause",
    "ClaimCheck",
    "Difference",
    "ExplanationAnswer",
    "Flip",
    "Responsibility",
    "Situation",
    "Structure",
    "Variable",
    "answer",
    "ask",
    "brief",
    "news",
    "read_bytes",
    "read_json",
    "some",
    "statement",
    "variable_value_text",
]
