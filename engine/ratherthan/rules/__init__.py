"""Rules: what the user knows about a table that its values do not say.

`types` has the rules as stated, and their file. A `book.RuleBook` binds them to a table, through a
`reader.Reader` that codes every value as a number. A `row.RowRules` applies them to changes of one
row, and `boxes` to whole ranges of changes. The other modules are checks built on those.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
