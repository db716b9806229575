"""Reports on a fairness review and on a model's mistakes. They hold counts, and no row's values."""

from collections.abc import Iterator, Sequence

from ratherthan import Fairness, Flips, Mistakes
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.sections import fairness, mistakes
from ratherthan_dashboard.sections.reviews import Answered, unlinked
from ratherthan_dashboard.sections.section import Conclusion, Section
from ratherthan_dashboard.work.table_and_model import TitledModel

MOST_SWAPS = 12


def fairness_report(
    review: Fairness, basis: TitledModel | None = None, *, where: str | None = None
) -> Report:
    """Report on a fairness review.

    Parameters
    ----------
    review
        What `Explainer.fairness` returned.
    basis
        A `Basis`, to name the table and the model.
    where
        The condition by which the rows were chosen, if any.

    Returns
    -------
    Report
        Ready to `save`.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> loan = EXAMPLES["loan"]
    >>> fairness_report(loan.explainer(loan.train()).fairness("Age"))
    <Report Do groups fare differently?>
    """
    remarks = [
        review.assumption(),
        f"Only rows where {where}." if where else "",
        review.assurance(),
    ]
    finding = Conclusion(review.headline(), "", proved=False, remarks=remarks)
    bases = [basis or TitledModel(review.subject.model)]
    return _report("A fairness review", fairness.QUESTION, finding, parts_of(review), bases)


def mistakes_report(found: Mistakes | Flips, bases: Sequence[TitledModel] = ()) -> Report:
    """Report on a model's mistakes, or on the decisions that a second model changes.

    Parameters
    ----------
    found
        What `Explainer.mistakes` or `flips` returned.
    bases
        A `Basis` for each model, to name it and its table.

    Returns
    -------
    Report
        Ready to `save`.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> loan = EXAMPLES["loan"]
    >>> mistakes_report(loan.explainer(loan.train()).mistakes(loan.table()["Loan"]))
    <Report Where is the model wrong?>
    """
    finding = Conclusion(found.headline(), "", proved=False, remarks=[found.assurance()])
    parts = (mistakes.cases(each, unlinked) for each in found.cases)
    question = mistakes.FLIPS if isinstance(found, Flips) else mistakes.MISTAKES
    bases = bases or [TitledModel(model) for model in found.models]
    return _report("An audit", question, finding, parts, bases)


def parts_of(review: Fairness) -> Iterator[Answered]:
    """Yield a review's parts as a report shows them."""
    yield fairness.rates(review.rates, unlinked)
    yield fairness.swaps(review.swaps, unlinked, MOST_SWAPS)
    yield fairness.proxies(review.proxies, unlinked, MOST_SWAPS)
    if review.way_out:
        yield fairness.way_out(review.way_out, unlinked)


def _report(
    kind: str,
    question: str,
    finding: Conclusion,
    parts: Iterator[Answered],
    bases: Sequence[TitledModel],
) -> Report:
    return Report(
        kind=kind,
        question=question,
        findings=[finding],
        reasons=(),
        sections=[Section(part.title, "", part.parts()) for part in parts],
        style="audit",
        **described(bases, [basis.explainer.method for basis in bases]),
    )
