"""A one-page notice for the person whom a decision is about. It holds nothing technical."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ratherthan import Advice, Answer, Explainer, QuestionError, plan_text
from ratherthan.tables import RowLike
from ratherthan.wording import as_sentence
from ratherthan_dashboard.reports.document import Document, render
from ratherthan_dashboard.reports.why import checked_answer
from ratherthan_dashboard.work.answers import may_have_plans
from ratherthan_dashboard.work.table_and_model import Basis

MOST_PLANS = 3


@dataclass(frozen=True, kw_only=True, repr=False)
class Notice(Document):
    """A decision with its main reasons and the ways to another, ready to `save`.

    `sought` is the outcome that the `plans` lead to, and is empty if the decision is favourable.
    """

    name: str
    outcome: str
    sought: str = ""
    reasons: Sequence[str] = ()
    plans: Sequence[str] = ()
    is_narrow: bool = False  # the plans may only just be enough
    has_none: bool = False  # it is proved that there is no plan

    def html(self) -> str:
        """Return the whole file."""
        today = datetime.now(UTC)
        return render("notice.html", notice=self, date=f"{today.day} {today:%B %Y}")

    def __repr__(self) -> str:
        return f"<Notice {self.name}: {self.outcome}>"


def notice(
    explainer: Explainer | Basis,
    row: RowLike,
    answer: Answer | None = None,
    *,
    name: str = "",
    advice: Advice | None = None,
) -> Notice:
    """Write to the person whom a decision is about: its main reasons, and what would change it.

    Parameters
    ----------
    explainer
        The explainer, or a `Basis`.
    row
        As for `Explainer.why`.
    answer, advice
        What `why` and `advise` said of the row. Each is searched for if not given, against the
        favourable outcome if the rules name one.
    name
        What to call the case, such as its reference number.

    Returns
    -------
    Notice
        Ready to `save`.

    Raises
    ------
    RatherThanError
        If the row is refused or breaks a rule, or the answer is not `why`'s about it.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> loan = EXAMPLES["loan"]
    >>> notice(loan.explainer(loan.train()), 0, name="application 0")
    <Notice application 0: declined>
    """
    explainer = Basis.of(explainer).against(answer.outcomes.line if answer else None).explainer
    outcomes, fact = explainer.outcomes, explainer.verdict(row).outcome
    if outcomes.is_favourable(fact):
        return Notice(name=name, outcome=outcomes.words(fact))
    answer = checked_answer(explainer, row, answer, outcomes.favourable)
    if answer.status in ("entity_forbidden", "foil_true"):
        raise QuestionError(f"There are no reasons to put in a notice. {answer.headline()}")
    if advice is None and may_have_plans(answer):
        advice = explainer.advise(row, answer.foil)
    plans = advice.contrasts[:MOST_PLANS] if advice else ()
    return Notice(
        name=name,
        outcome=outcomes.words(fact),
        sought="different" if answer.foil is None else outcomes.text(answer.foil),
        reasons=[as_sentence(score.reason) for score in answer.reasons],
        plans=[as_sentence(plan_text(plan)) for plan in plans],
        is_narrow=advice is not None and (not advice.margin or "room" in advice.given_up),
        has_none=(advice or answer).status == "no_counterfactual",
    )
