"""Explain many rows, and sum up what their answers share. See docs/audit.md."""

from ratherthan.audit.choosing import choose_rows
from ratherthan.audit.run import AuditRun, Progress
from ratherthan.audit.summary import Summary

__all__ = ["AuditRun", "Progress", "Summary", "choose_rows"]
