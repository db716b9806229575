"""A one-page notice for the person whom a decision is about. It holds nothing technical."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ratherthan import Advice, Answer, Explainer, QuestionError, plan_text
from ratherthan.audit import favourable_of
from ratherthan.tables import RowLike
from ratherthan.wording import as_sentence, listed
from ratherthan_dashboard.reports.document import Document, render
from ratherthan_dashboard.reports.why import checked_answer
from ratherthan_dashboard.work.answers import may_have_plans
from ratherthan_dashboard.work.table_and_model import Basis

MOST_PLANS = 3
# Without these safeguards, a plan may ask the person to change their sex or their past.
NEVER_GIVEN_UP = {"past", "traits"}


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
    budget: float = 10.0,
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
        favourable outcome. Where that is not known, the answer's foil is taken for it.
    name
        What to call the case, such as its reference number.
    budget
        The seconds for each search.

    Returns
    -------
    Notice
        Ready to `save`.

    Raises
    ------
    RatherThanError
        If the row is refused or breaks a rule, the answer is not `why`'s about it, nothing says
        which outcome is wanted, or a protected column is a main reason.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> credit = EXAMPLES["german-credit"]
    >>> notice(credit.explainer(credit.train()), 528, name="application 528")
    <Notice application 528: declined>
    """
    explainer = Basis.of(explainer).against(answer.outcomes.line if answer else None).explainer
    outcomes, fact = explainer.outcomes, explainer.verdict(row).outcome
    wanted = favourable_of(explainer)
    if wanted and outcomes.label_of(fact) == wanted.label:
        return Notice(name=name, outcome=outcomes.words(fact))
    if wanted is None and answer is None:
        raise QuestionError(
            "A notice must know which outcome the person wants. Name the favourable one in the "
            "rules, or pass the answer of why against it."
        )
    answer = checked_answer(explainer, row, answer, budget, wanted.label if wanted else None)
    if answer.status in ("entity_forbidden", "foil_true"):
        raise QuestionError(f"There are no reasons to put in a notice. {answer.headline()}")
    _refuse_protected_reasons(explainer, answer)
    if advice is None and may_have_plans(answer):
        advice = explainer.advise(row, answer.foil, budget)
    is_doable = advice is not None and NEVER_GIVEN_UP.isdisjoint(advice.given_up)
    plans = advice.contrasts[:MOST_PLANS] if advice and is_doable else ()
    return Notice(
        name=name,
        outcome=outcomes.words(fact),
        sought="different" if answer.foil is None else outcomes.text(answer.foil),
        reasons=[as_sentence(score.reason) for score in answer.reasons],
        plans=[as_sentence(plan_text(plan)) for plan in plans],
        is_narrow=advice is not None and (not advice.margin or "room" in advice.given_up),
        has_none=(advice or answer).status == "no_counterfactual",
    )


def _refuse_protected_reasons(explainer: Explainer, answer: Answer) -> None:
    """Such a reason may be unlawful to give, and to leave it out would misstate the decision."""
    rules = explainer.rules
    barred = {*rules.protected, *(explainer.likely_protected.keys() - {*rules.not_actionable})}
    if named := [score.name for score in answer.reasons if score.column in barred]:
        raise QuestionError(
            f"No notice is written, as the main reasons include {listed(named)}, which the law "
            "may protect. Have the decision reviewed. If that is a lawful reason, mark it in the "
            "rules as not actionable, and not as protected."
        )
