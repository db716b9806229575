"""The pages' charts, for a notebook."""

from typing import Any

import plotly.graph_objects as go

from ratherthan import Answer, Comparison, ModelComparison, QuestionError
from ratherthan.audit import Summary
from ratherthan.causal import CausalAnswer
from ratherthan_dashboard.reports.audit import audit_figures
from ratherthan_dashboard.reports.causal import causal_figures
from ratherthan_dashboard.reports.compare import compare_figures
from ratherthan_dashboard.reports.why import why_figures


def figures(
    result: Answer | Comparison | ModelComparison | CausalAnswer[Any] | Summary,
) -> dict[str, go.Figure]:
    """Draw a result as the pages do.

    Parameters
    ----------
    result
        What `why`, `compare` or a causal question returned, or an audit's `Summary`.

    Returns
    -------
    dict
        Plotly figures by name. One with nothing to show is left out.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> explainer = tennis.explainer(tennis.train())
    >>> list(figures(explainer.why(3)))
    ['bars', 'graph']
    """
    match result:
        case Answer():
            drawn = why_figures(result)
        case Comparison() | ModelComparison():
            drawn = compare_figures(result)
        case CausalAnswer():
            drawn = causal_figures(result)
        case Summary():
            drawn = audit_figures(result)
        case _:
            raise QuestionError(
                f"There are no figures of a {type(result).__name__}. Give the result of why, "
                "compare or a causal question, or an audit's Summary."
            )
    # The pages' figures skip validation, and are clear so that the page's own colour shows.
    return {
        name: go.Figure(f.to_dict()).update_layout(paper_bgcolor="white")
        for name, f in drawn.items()
    }
