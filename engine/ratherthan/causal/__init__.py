"""Structural causal models: causes, contrasts and explanations, after Miller and Halpern.

Start at `model`, whose `CausalModel` has one method for each question; `cases` asks them in JSON.
`structure` holds the variables and equations, and `stored` their file format. `questions` has each
question's result, method and sentences. They rest on `solvers`, which search directly or through
the logic gates of `circuits`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
