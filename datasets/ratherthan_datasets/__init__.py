"""Examples that work offline: a table, readable labels, and models trained from a seed.

`EXAMPLES` maps each name to its `Example`. `gallery` has causal models with questions about them.

>>> example = EXAMPLES["loan"]
>>> answer = example.explainer(example.train()).why(example.first_row)
>>> answer.fact, answer.foil
('declined', 'approved')
"""

from ratherthan_datasets.catalogue import EXAMPLES
from ratherthan_datasets.example import Example

__all__ = ["EXAMPLES", "Example"]
