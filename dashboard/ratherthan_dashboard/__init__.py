"""The dashboard and the command line. They draw what the engine computes."""

from ratherthan_dashboard.server.in_memory import Dashboard, show

__all__ = ["Dashboard", "show"]
