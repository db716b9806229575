from .cases import answer, ask
from .phrases import some, statement, variable_value_text
from .questions.answer import CausalAnswer
from .questions.bifactual import BifactualAnswer, Difference
from .questions.causes import CausalContrast, Cause
from .questions.claims.result import ClaimCheck
from .questions.contexts import FoundContext
from .questions.explanations import ExplanationAnswer
from .questions.question import CausalQuestion
from .questions.responsibility import CausalResponsibility
from .solvers.witnesses import Flip
from .stored import MAX_BYTES, read_bytes, read_json
from .structure import Situation, Structure, Variable, brief
from .trimming import news

__all__ = [
    "MAX_BYTES",
    "BifactualAnswer",
    "CausalAnswer",
    "CausalContrast",
    "CausalQuestion",
    "CausalResponsibility",
    "Cause",
    "ClaimCheck",
    "Difference",
    "ExplanationAnswer",
    "Flip",
    "FoundContext",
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
