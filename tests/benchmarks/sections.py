"""The report's sections on the workloads, from their raw results."""

import math
import statistics

import checks
import figures
import plan
from figures import median, proved, rows_of, tried
from peers import PEERS
from report import Ratio, megabytes, milliseconds, number, table

OTHER_QUESTIONS = {
    "why": "`why`",
    "why, rules": "`why` under rules",
    "advise": "`advise`, three plans",
    "advise, rules": "`advise` under rules",
    "compare nearest": "`compare` with the nearest row",
    "compare random": "`compare` with a random row",
    "compare models": "`compare` two models",
    "query some": "`query`: some short way spares a column",
    "query every": "`query`: every smallest way changes it",
}


def of_workloads(results, budget):
    """Return {heading: Markdown}, less the sections that these results leave empty."""
    read = {n: each for n, each in results.items() if plan.WORKLOADS[n].group != plan.OPAQUE}
    hidden = {name: each for name, each in results.items() if name not in read}
    more = {name: each for name, each in results.items() if name in plan.SECOND_MODELS}
    models = {n: each for n, each in read.items() if plan.WORKLOADS[n].group != plan.HARD}
    sections = {
        "The smallest change, search only": read and _search(read),
        "Whole calls": read and _whole_calls(read),
        "Hard rows and several classes": read and _hard(read, budget),
        "Other questions, and rules": more and _other_questions(more, budget),
        "An opaque model": hidden and _opaque(hidden),
        "Memory and loading": models and _memory(models),
    }
    return {heading: text for heading, text in sections.items() if text}


def _search(results):
    def line(result):
        rows = rows_of(result)
        sizes = [size for size in map(checks.fewest_found, rows) if size < math.inf]
        cells = {"Changes": f"{min(sizes)} to {max(sizes)}" if sizes else ""}
        cells |= {"Ours": _spread(rows, "search"), "Proved": proved(rows, "search")}
        for peer in figures.PROVERS:
            if tried(rows, peer):
                cells[peer] = f"{milliseconds(median(rows, peer))} ({proved(rows, peer)})"
            elif peer in result["gone"]:
                cells[peer] = "no start"
        return cells | _ratio("Lead", figures.lead(rows))

    gone = [f"{p} on {n}, {why}" for n, each in results.items() for p, why in each["gone"].items()]
    return (
        "A peer's cell is its median, then the rows that it proved of those that it tried. The "
        "lead is over the peer that comes closest, and is a lower bound if that is capped.\n\n"
        + _by_group(results, line)
        + f"\n\nPeers that dropped out: {'; '.join(gone)}." * bool(gone)
    )


def _whole_calls(results):
    def line(result):
        rows = rows_of(result)
        return {
            "`smallest_change`": _spread(rows, "smallest_change"),
            "Proved": proved(rows, "smallest_change"),
            **_ratio("÷ `predict`", figures.ratio(rows, "smallest_change", "predict")),
            "`why`": _spread(rows, "why"),
            "All proved": proved(rows, "why"),
            **_ratio("÷ DiCE", figures.ratio(rows, "why", "DiCE")),
            **_guessers(rows),
        }

    sizes = [
        f"{peer} found a change that works on {sum(row[peer]['works'] for row in rows)} of "
        f"{len(rows)} rows, and its mean size against ours was {_sizes(rows, peer)}."
        for peer in checks.GUESSERS
        if (rows := tried(rows_of(*results.values()), peer))
    ]
    return (
        "`why` gives every score and every contrast of up to 3 changes. DiCE and NICE give one "
        "unproved change; their cells are medians, with the rows tried.\n\n"
        + "\n\n".join([_by_group(results, line), " ".join(sizes)]).strip()
    )


def _hard(results, budget):
    def rows_in(is_wanted):
        return rows_of(*(each for n, each in results.items() if is_wanted(plan.WORKLOADS[n].group)))

    tuned, aside = rows_in(plan.ASIDE.__ne__), rows_in(plan.ASIDE.__eq__)
    kinds = {}
    for suffix, rows in (("", tuned), (", kept aside", aside)):
        kinds[f"4 to 8 changes{suffix}"] = figures.hard(rows)
        beyond = [row for row in rows if checks.fewest_found(row) > figures.HARD[-1]]
        kinds[f"More, or no way{suffix}"] = beyond
    kinds["Several classes"] = rows_in(plan.CLASSES.__eq__)

    def line(rows):
        raced = figures.raced(rows)
        theirs = sum(figures.peer_proof_seconds(row) < math.inf for row in raced)
        return {
            "Search": _spread(rows, "search"),
            "Proved": proved(rows, "search"),
            "A peer proved": f"{theirs}/{len(raced)}",
            "Sooner than we": len(figures.lost(rows)),
            "`smallest_change` gave a way": sum(
                row["smallest_change"]["works"] for row in tried(rows, "smallest_change")
            ),
            "Longest call ÷ budget": f"{figures.longest_call(rows) / budget:.2f}",
        }

    lines = {kind: line(rows) for kind, rows in kinds.items() if tried(rows, "search")}
    method = "Rows of all workloads, by the fewest changes that any contender found.\n\n"
    return lines and method + table(lines, "Rows")


def _other_questions(results, budget):
    lines = {
        title: {
            name: f"{_spread(rows_of(each), question)} ({proved(rows_of(each), question)})"
            for name, each in results.items()
        }
        for question, title in OTHER_QUESTIONS.items()
    }
    longest = figures.longest_call(rows_of(*results.values())) / budget
    return (
        "In brackets are the rows proved. The rules fix columns, set directions and ranges and "
        "forbid combinations; German credit's also link two columns. The longest call took "
        f"{longest:.2f} times its budget.\n\n{table(lines, 'Question')}"
    )


def _opaque(results):
    def line(rows):
        rows = tried(rows, "smallest_change")
        known = [row for row in tried(rows, "search") if row["search"]["proved"]]
        same = sum(row["search"]["size"] == row["smallest_change"]["size"] for row in known)
        return {
            "`smallest_change`": _spread(rows, "smallest_change"),
            "Proved": proved(rows, "smallest_change"),
            "True size": f"{same}/{len(known)}",
            **_guessers(rows),
            **{
                f"{peer}'s size against ours": _sizes(rows, peer)
                for peer in checks.GUESSERS
                if tried(rows, peer)
            },
        }

    return (
        "The forest is hidden behind a function that gives labels. The tree search supplies the "
        "true size. DiCE and NICE get the forest's probabilities, which they need.\n\n"
        + table({name: line(rows_of(each)) for name, each in results.items()})
    )


def _memory(results):
    def line(result):
        peaks = result["peaks"]
        return {
            "Load, s": number(result["load_seconds"]),
            "Model": megabytes(result["model_bytes"]),
            "Compiled": megabytes(result["compiled_bytes"]),
            "Ratio": Ratio(result["compiled_bytes"] / result["model_bytes"]),
            "Our peak": megabytes(peaks["ours"]),
            **{peer: megabytes(peaks[peer]) for peer in PEERS if peaks.get(peer)},
        }

    return (
        "Megabytes. The compiled model is all that the search holds after the last row. A peak is "
        "a whole process's, with its libraries and the table; the proving peers' hold only the "
        "trees. Load is the time to make the `Explainer`.\n\n" + _by_group(results, line)
    )


def _by_group(results, line):
    lines = {}
    for name, result in results.items():
        lines.setdefault(f"**{plan.WORKLOADS[name].group}**", {})
        lines[name] = line(result)
    return table(lines)


def _spread(rows, name):
    return f"{milliseconds(median(rows, name))} / {milliseconds(figures.percentile_95(rows, name))}"


def _ratio(heading, value):
    return {heading: Ratio(value)} if value else {}


def _guessers(rows):
    return {
        peer: f"{milliseconds(median(rows, peer))} ({len(tried(rows, peer))})"
        for peer in checks.GUESSERS
        if tried(rows, peer)
    }


def _sizes(rows, peer):
    """Compare mean sizes, on the rows where both changes work."""
    names = peer, "smallest_change"
    both = [row for row in tried(rows, *names) if all(row[name]["works"] for name in names)]
    means = (statistics.mean(row[name]["size"] for row in both) for name in names)
    return "{:.2f} to {:.2f}".format(*means) if both else "unknown"
