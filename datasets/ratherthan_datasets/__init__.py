"""Examples that work offline: a table, readable labels, and models trained from a seed.

>>> example = EXAMPLES["german-credit"]
>>> answer = example.explainer(example.train()).why(example.first_row)
>>> answer.fact, answer.foil
('declined', 'approved')
"""

from ratherthan_datasets.catalogue import EXAMPLES
from ratherthan_datasets.example import Example, Trained

__all__ = ["EXAMPLES", "Example", "Trained"]
