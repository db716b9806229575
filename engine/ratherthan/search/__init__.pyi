from .cancelling import CancelToken, check_cancelled
from .progress import watching

__all__ = ["CancelToken", "check_cancelled", "watching"]
