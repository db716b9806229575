"""Structural causal models: causes, contrasts and explanations, after Miller and Halpern."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
