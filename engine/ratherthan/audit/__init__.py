"""Explain many rows, and sum up what their answers share. See docs/audit.md."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
