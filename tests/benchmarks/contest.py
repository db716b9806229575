"""Run one workload: every contender on a row, then the next row, as the machine's speed drifts."""

import math
import time
from itertools import islice

import checks
import figures
import memory
import ours
import plan
import workloads
from peers import PEERS, client

from ratherthan import Explainer

# A proving peer leaves after this share of its allowance, if it was never the first to a proof.
HOPELESS_SHARE = 0.3
# Seconds after which even one of our questions is dropped, so that a run always ends in time.
OUR_ALLOWANCE = 40
GLANCE_SECONDS = 0.1


def measure(name, options, row_count, budget):
    """Return the workload's raw results, in JSON's own types."""
    entry = plan.WORKLOADS[name]
    workload = workloads.load(
        options.data, name.removesuffix(plan.HARD_SUFFIX), confident=row_count
    )
    foils = workload.foils([workload.warm_up_row, *workload.rows])
    began = time.perf_counter()
    explainer = Explainer(workload.model, workload.inputs)
    load_seconds = time.perf_counter() - began
    rows = workload.rows[:row_count]
    if entry.group == plan.HARD:
        hard = _hard_rows(workload.rows[row_count:], ours.search(explainer, foils, GLANCE_SECONDS))
        rows = list(islice(hard, math.ceil(row_count / 2)))
    foils = {row: foils[row] for row in (workload.warm_up_row, *rows)}
    contenders = _ours(workload, explainer, foils, options, budget)
    for ask in contenders.values():
        ask(workload.warm_up_row)

    names = entry.peers if options.peers else ()
    with_trees = any(PEERS[peer].proves for peer in names)
    job = client.job_of(workload, explainer.table, foils, budget, with_trees=with_trees)
    with client.started(options.peers, names, job, workload.warm_up_row) as peers:
        attempts = _race(rows, contenders, peers, entry.patience, budget)
    faults = []
    if explainer.method.name == "opaque":
        faults.append(f"{name}: the model was not read: {explainer.method.reason}")
    results = checks.judged(workload, foils, attempts)
    shared = [explainer.classifier, explainer.table]
    return {
        "rows": results,
        "faults": [*faults, *checks.faults(name, results)],
        "load_seconds": load_seconds,
        "peaks": {"ours": memory.peak()} | {peer: worker.peak for peer, worker in peers.items()},
        "compiled_bytes": memory.held_by(explainer.searcher, but=shared),
        "model_bytes": memory.of_model(workload.model),
        "gone": {peer: worker.gone for peer, worker in peers.items() if worker.gone},
    }


def _hard_rows(rows, search):
    """Rows that a glance does not settle are kept too, or we would pick those that suit us."""
    for row in rows:
        found = search(row)
        if not found.proved or len(found.changes or ()) >= figures.HARD[0]:
            yield row


def _ours(workload, explainer, foils, options, budget):
    contenders = {
        "search": ours.search(explainer, foils, budget),
        "predict": ours.predict(workload),
    }
    if plan.WORKLOADS[workload.name].group == plan.OPAQUE:
        # The search of the open forest stays, to give the true size.
        hidden = Explainer(lambda frame: workload.model.predict(frame), workload.inputs)
        return contenders | {"smallest_change": ours.whole(hidden.smallest_change, foils, budget)}
    contenders["smallest_change"] = ours.whole(explainer.smallest_change, foils, budget)
    contenders["why"] = ours.whole(explainer.why, foils, budget)
    if second := plan.SECOND_MODELS.get(workload.name):
        second_model = workloads.load(options.data, second, 0).model
        contenders |= ours.other_questions(workload, explainer, second_model, foils, budget)
    return contenders


def _race(rows, contenders, peers, patience, cap):
    """Return each row's attempts by contender. One that has used up its time makes no more."""
    allowances = {name: PEERS[name].allowance * patience for name in peers}
    allowances |= dict.fromkeys(contenders, OUR_ALLOWANCE)
    spent, winners, attempts = dict.fromkeys(allowances, 0.0), set(), {}
    provers = [name for name in peers if PEERS[name].proves]
    for row in rows:
        attempts[row] = made = {}
        for name, ask in (contenders | peers).items():
            share = HOPELESS_SHARE if name in provers and winners and name not in winners else 1
            is_gone = name in peers and peers[name].gone
            if not is_gone and spent[name] < allowances[name] * share and (attempt := ask(row)):
                spent[name] += attempt.seconds
                # However late a peer stops, it is charged no more than its cap.
                is_late = name in peers and attempt.seconds > cap
                made[name] = attempt._replace(seconds=cap) if is_late else attempt
        if proofs := [name for name in provers if name in made and made[name].proved]:
            winners.add(min(proofs, key=lambda name: made[name].seconds))
    return attempts
