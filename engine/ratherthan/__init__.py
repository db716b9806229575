"""Proved answers to "why P rather than Q?" about a model's decision or score."""

import lazy_loader

# Each name in __init__.pyi is imported on first use, so nobody waits for what they do not ask.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
