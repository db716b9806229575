"""The four parts of a fairness review, each with its figures."""

import math
from functools import partial

from markupsafe import Markup

from ratherthan.audit import Effects, Proxies, Rates, Swap, Swaps, SwapTable, WayOut
from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering.markup import box, element
from ratherthan_dashboard.sections import reviews
from ratherthan_dashboard.sections.reviews import Answered, Link, Listed
from ratherthan_dashboard.sections.section import left_out, styled

QUESTION = "Do groups fare differently?"
TOO_SMALL = "too small to judge"
MOST_SWAPS = 4
MOST_CARRIERS = 8
ADVICE_WORDS = {"no_counterfactual": "no way out", "undecided": "none found"}


def rates(part: Rates, link: Link) -> Answered:
    """Who gets what?"""
    subject, headings = part.subject, part.headings()

    def cell(group: str, measure: str) -> str:
        share, title = part.shares[measure][group], f"{group} · {headings[measure]}"
        if not share.total:
            return reviews.share_cell(share, "", "")
        figure = link(share_text(share.value), title, lambda: Listed(part.rows(group, measure)))
        remark = share.interval_text()
        if share.is_judged and part.reference not in (None, group):
            base = part.shares[measure][part.reference]
            remark += f" · ratio {share.ratio(base):.2f}" if base.count and base.is_judged else ""
        return reviews.share_cell(share, figure, remark, faint=not share.is_judged)

    lines = [
        (
            _group(group, size, "" if group in subject.judged else TOO_SMALL),
            *(cell(group, measure) for measure in headings),
        )
        for group, size in subject.sizes.items()
    ]
    key = "With 95% intervals. Pale bars are of too few rows to judge."
    if part.reference is not None:
        key = f"With 95% intervals, and ratios to “{part.reference}”. Pale bars have too few rows."
    figures = [reviews.table([subject.label, *headings.values()], lines), styled("note", key)]
    return Answered(part.title, part.sentences(), figures, part.limits())


def swaps(part: Swaps, link: Link, most: int | None = MOST_SWAPS) -> Answered:
    """Does the column itself decide?"""
    return Answered(part.title, part.sentences(), _swap_table(part, link, most), part.limits())


def changing(table: SwapTable) -> list[Swap]:
    """List the swaps that change a decision: the review's pair, then large groups and effects."""
    pair, found = {*(table.pair or ())}, (swap for swap in table if swap.helped or swap.hurt)
    return sorted(
        found, key=lambda s: ({s.start, s.end} != pair, not s.is_judged, -s.helped - s.hurt)
    )


def proxies(part: Proxies, link: Link, most: int | None = MOST_SWAPS) -> Answered:
    """What carries the gap?"""
    lines = []
    for each in part.carriers[:MOST_CARRIERS]:
        name = f"{each.label} itself" if each.role == "itself" else each.label
        points = f"{100 * each.part:.1f} points ({100 * each.low:.1f} to {100 * each.high:.1f})"
        figure = share_text(each.share) if each.part > 0 else "narrows it"
        words = box("reading-line", text.html(figure), element("note", points, "span"))
        ends = each.low / part.gap, each.high / part.gap
        lines.append((text.html(name), words + reviews.bar(each.share, ends)))
    figures = [reviews.table(["Column", "Share of the gap"], lines)]
    if (effects := part.effects) and effects.mediators and changing(effects):
        figures += [styled("stage", "Given the graph"), _route_table(effects)]
        figures += _swap_table(effects, link, most)
    return Answered(part.title, part.sentences(), figures, part.limits())


def way_out(part: WayOut, link: Link) -> Answered:
    """Is the way out harder for some?"""
    frame, records = part.frame, part.costs.to_dict("records")
    full = max([1e-9, *(1.3 * record["mean"] for record in records if record["costed"])])

    def listed(group: str) -> Listed:
        own = frame[frame["group"] == group]
        columns = [
            ("Cost", own["advice_cost"].round(3)),
            ("Proved", own["advice_exact"].map({True: "yes", False: "no"})),
            ("Advice", own["advice"].fillna(own["advice_status"].map(ADVICE_WORDS))),
        ]
        return Listed(own.index, columns)

    lines = []
    for record in records:
        group, mean, ends = record["group"], record["mean"], (record["low"], record["high"])
        cost = element("note", "none proved")
        if record["costed"]:
            ends = (mean, mean) if math.isnan(ends[0]) else ends
            span = f"{ends[0]:.2f} to {ends[1]:.2f} · " if record["costed"] > 1 else ""
            remark = element("note", span + text.count(record["costed"], "row"), "span")
            cost = box("reading-line", f"{mean:.2f}", remark)
            cost += reviews.bar(mean / full, (ends[0] / full, ends[1] / full))
        asked = link(f"{record['count']:,}", f"{group} · advice", partial(listed, group))
        lines.append((text.html(group), asked, f"{record['no_way_out']:,}", cost))
    headings = [part.subject.label, "Asked", "No way out", "Mean cost of advice"]
    figures = [reviews.table(headings, lines, "costs")]
    return Answered(part.title, part.sentences(), figures, part.limits())


def _group(name: str, size: int, remark: str) -> str:
    rows = " · ".join(filter(None, [text.count(size, "row"), remark]))
    return text.html(name) + element("note", rows)


def _route_table(effects: Effects) -> Markup:
    if (swap := effects.leading) is None:
        return Markup()
    lines = [
        (
            text.html("Directly" if route.mediator is None else f"Through {route.label}"),
            f"{route.helped:,}",
            f"{route.hurt:,}",
        )
        for route in effects.routes(swap.start, swap.end)
    ]
    return reviews.table([f"From “{swap.start}” to “{swap.end}”", "Helped", "Hurt"], lines)


def _swap_table(table: SwapTable, link: Link, most: int | None) -> list[Markup]:
    subject, found = table.subject, changing(table)

    def listed(swap: Swap, effect: str) -> Listed:
        rows = table.witnesses(swap.start, swap.end)
        rows, words = (
            rows[rows["effect"] == effect],
            partial(reviews.in_words, subject.model.outcomes),
        )
        columns = [
            (subject.decisions.label(subject.column), rows["actual"]),
            ("Model says", words(rows["fact"])),
            ("Had it been", rows["instead"]),
            ("It would say", words(rows["outcome"])),
        ]
        if isinstance(table, Effects):
            columns += [("Route", rows["route"]), ("What follows", rows["follows"])]
        return Listed(rows.index, columns)

    def cell(swap: Swap, effect: str, count: int) -> str:
        title = f"From “{swap.start}” to “{swap.end}” · {effect}"
        return link(f"{count:,}", title, partial(listed, swap, effect)) if count else "0"

    lines = [
        (
            _group(swap.start, swap.rows, ""),
            text.html(swap.end)
            + ("" if swap.is_judged else element("note", f"one is {TOO_SMALL}")),
            cell(swap, "helped", swap.helped),
            cell(swap, "hurt", swap.hurt),
        )
        for swap in found[:most]
    ]
    # On the page a button says how many more there are.
    cut = left_out(len(lines), len(found), "swaps") if link is reviews.unlinked else ""
    return [
        reviews.table(["From", "To", "Helped", "Hurt"], lines, "swaps"),
        styled("note", cut.strip()),
    ]
