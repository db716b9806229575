"""A table as the model sees it: columns, their domains and weights, and rows."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
