"""x-Resp in words, for a column, a group of columns or a difference between two rows."""

from ratherthan.wording import counted


class Tiered:
    """The x-Resp that a witness shows, and the greatest that could not be ruled out."""

    __slots__ = ()
    x_resp: float
    x_resp_at_most: float

    @property
    def other_changes(self) -> int | None:
        """How many other changes the witness makes first; None without a witness."""
        return round(1 / self.x_resp) - 1 if self.x_resp else None

    @property
    def tier_text(self) -> str:
        """x-Resp in words: "decides alone", "with one other change", or what is ruled out."""
        return tier_text(self)


def tier_text(score: Tiered) -> str:
    if score.x_resp == 1:
        return "decides alone"
    if score.other_changes is not None:
        bound = "at most " if score.x_resp < score.x_resp_at_most else ""
        return f"with {bound}{counted(score.other_changes, 'other change')}"
    if score.x_resp_at_most == 0:
        return "never decides"
    if score.x_resp_at_most == 1:
        return "not settled"
    fewest = round(1 / score.x_resp_at_most) - 1
    return "not alone" if fewest == 1 else f"not with fewer than {counted(fewest, 'other change')}"
