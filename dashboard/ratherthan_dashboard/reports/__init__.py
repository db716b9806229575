"""Answers as one HTML file to hand over, and as figures for a notebook. No Streamlit is loaded."""

from ratherthan_dashboard.reports.audit import audit_report
from ratherthan_dashboard.reports.causal import causal_report
from ratherthan_dashboard.reports.compare import compare_report
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.reports.notebook import figures
from ratherthan_dashboard.reports.notices import Notice, notice
from ratherthan_dashboard.reports.reviews import fairness_report, mistakes_report
from ratherthan_dashboard.reports.why import why_report
from ratherthan_dashboard.work.table_and_model import Basis

__all__ = [
    "Basis",
    "Notice",
    "Report",
    "audit_report",
    "causal_report",
    "compare_report",
    "fairness_report",
    "figures",
    "mistakes_report",
    "notice",
    "why_report",
]
