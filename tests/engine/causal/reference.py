"""The adopted readings by plain brute force, on Python's own evaluation of the expressions."""

import json
import re
from fractions import Fraction
from functools import cache
from itertools import combinations, product

compiled = cache(lambda text: compile(text, "equation", "eval"))


def value(text, world):
    return eval(compiled(text), {}, world)


def subsets(names):
    return [part for size in range(len(names) + 1) for part in combinations(sorted(names), size)]


def pick(world, names):
    return {name: world[name] for name in names}


def in_order(items):
    return [json.loads(text) for text in sorted({json.dumps(i, sort_keys=True) for i in items})]


class Model:
    """Variables must be listed parents first."""

    def __init__(self, spec):
        self.values = {name: entry["values"] for name, entry in spec["variables"].items()}
        self.equations = {n: e["equation"] for n, e in spec["variables"].items() if "equation" in e}

    def names(self, text):
        return {word for word in re.findall(r"\w+", text) if word in self.values}

    def settings(self, names):
        return [dict(zip(names, v, strict=True)) for v in product(*map(self.values.get, names))]

    def solve(self, given):
        world = dict(given)
        for name, text in self.equations.items():
            if name not in given:
                world[name] = self.values[name][self.values[name].index(value(text, world))]
        return world

    def flips(self, context, target, fixed):
        """Every (new values, held names) of every minimal set."""
        actual, found = self.solve(context), []
        for names in subsets(self.values.keys() - fixed)[1:]:
            if any(instead.keys() < set(names) for instead, _ in found):
                continue
            for instead in self.settings(names):
                if all(instead[name] != actual[name] for name in names):
                    for held in subsets(self.equations.keys() - set(names)):
                        if value(target, self.solve(context | instead | pick(actual, held))):
                            found.append((instead, held))
                            break
        return found

    def causes(self, context, fact, fixed):
        return {frozenset(instead) for instead, _ in self.flips(context, f"not ({fact})", fixed)}

    def known(self, statement, unknown):
        free = [name for name in self.values if name not in self.equations or name in unknown]
        worlds = [w for w in map(self.solve, self.settings(free)) if value(statement, w)]
        return {name for name in self.values if len({world[name] for world in worlds}) == 1}

    def ancestors(self, names):
        found = set(names)
        for name, text in reversed(self.equations.items()):
            if name in found:
                found |= {
                    parent
                    for world in self.settings(self.names(text))
                    for parent in world
                    for other in self.values[parent]
                    if value(text, world) != value(text, world | {parent: other})
                }
        return found

    def rules(self, actual, statement, unknown):
        for name in self.ancestors(self.names(statement)) & set(unknown):
            text, forcing = self.equations[name], []
            for part in subsets(self.names(text)):
                worlds = (w | pick(actual, part) for w in self.settings(self.names(text)))
                is_forced = all(value(text, world) == actual[name] for world in worlds)
                if is_forced and not any(set(other) < set(part) for other in forcing):
                    forcing.append(part)
                    yield {"if": pick(actual, part), "then": {name: actual[name]}}

    def differing(self, other, statement):
        for name in self.ancestors(self.names(statement)) & self.equations.keys():
            mine, theirs = self.equations[name], other.equations.get(name)
            read = self.names(mine) | other.names(theirs or "")
            domains = {**other.values, **self.values}
            shared = [[v for v in domains[n] if v in other.values.get(n, [v])] for n in read]
            worlds = (dict(zip(read, values, strict=True)) for values in product(*shared))
            if not theirs or any(value(mine, w) != value(theirs, w) for w in worlds):
                yield name


def least(answers, names):
    answers = [answer for answer in answers if names(answer)]
    return [a for a in answers if not any(names(other) < names(a) for other in answers)]


def expected(case):
    """What `ask` should give for a case whose premises are true."""
    question = case["question"]
    answer = bifactual(case) if "surrogate" in question else single(case)
    had_causes, empty = answer.pop("had_causes"), answer.pop("empty")
    extra = [answer.get(key) for key in ("equations", "other_equations", "rules", "other_rules")]
    if question["kind"] == "responsibility":
        return {"status": "ok" if had_causes else empty, **answer}
    is_told = answer["answers"] or (any(extra) and (had_causes or empty != "foil_infeasible"))
    status = "ok" if is_told else "nothing_new" if had_causes else empty
    return {"status": status, **{key: in_order(items) for key, items in answer.items()}}


def single(case):
    model, context, question = Model(case["model"]), case["context"], case["question"]
    kind, fact, foil = question["kind"], question["fact"], question.get("foil")
    fixed, actual = model.names(f"{fact} {foil}"), model.solve(context)
    target = f"({foil}) and not ({fact})" if foil else f"not ({fact})"
    fact = f"({fact}) and not ({foil})" if foil else fact
    flips, causes = model.flips(context, target, fixed), model.causes(context, fact, fixed)
    causal, citable = set().union(*causes), model.values.keys() - fixed
    unknown = question.get("unknown_equations", [])
    news = causal - model.known(f"({fact}) and ({question.get('knows', True)})", unknown)
    sizes = {n: [len(new) + len(held) for new, held in flips if n in new] for n in citable}
    told = [pick(new, news & new.keys()) for new, _ in flips]
    answers = {
        "actual_causes": [pick(actual, new) for new, _ in flips],
        "presupposed_causes": [pick(actual, new) for new, _ in flips],
        "partial_causes": [pick(actual, part) for cause in causes for part in subsets(cause)[1:]],
        "sufficient_causes": [
            pick(actual, names) for names in subsets(citable) if any(c <= {*names} for c in causes)
        ],
        "responsibility": {n: str(Fraction(1, min(k))) if k else "0" for n, k in sizes.items()},
        "counterfactual_causes": [
            {
                "actual": pick(actual, new),
                "instead": new,
                "held": pick(actual, held),
                "causal": sorted(causal & new.keys()),
            }
            for new, held in flips
        ],
        "explanations": [pick(actual, part) for part in least(told, set)],
        "counterfactual_explanations": [
            {"actual": pick(actual, part), "instead": part} for part in least(told, set)
        ],
    }[kind]
    rules = {"rules": list(model.rules(actual, fact, unknown))} if unknown else {}
    empty = "foil_infeasible" if foil else "no_cause"
    return {"answers": answers, **rules, "had_causes": bool(flips), "empty": empty}


def bifactual(case):
    question = case["question"]
    models = [Model(case["model"]), Model(case.get("other_model", case["model"]))]
    contexts = [case["context"], case["other_context"]]
    said = [question["fact"], question["surrogate"]]
    here, there = worlds = [m.solve(context) for m, context in zip(models, contexts, strict=True)]
    fixed = models[0].names(said[0]) | models[1].names(said[1])
    if fixed <= here.keys() & there and not value(said[0], there) and not value(said[1], here):
        said = [f"({said[0]}) and not ({said[1]})", f"({said[1]}) and not ({said[0]})"]
    causes = [[frozenset(), *models[at].causes(contexts[at], said[at], fixed)] for at in (0, 1)]
    cited = {
        frozenset({n for n in x & y if here[n] != there[n]} | (x - {*there}) | (y - {*here}))
        for x, y in product(*causes)
    }
    cited = [names for names in cited if names and not any(names < other for other in cited)]
    lists = {
        f"{side}equations": list(models[at].differing(models[1 - at], said[at]))
        for at, side in enumerate(["", "other_"])
        if "other_model" in case
    }
    had_causes = bool(cited) or any(lists.values())
    if question["kind"] == "bifactual_explanations":
        lists, news = {}, set()
        for at, side in enumerate(["", "other_"]):
            unknown, knows = question.get(f"{side}unknown_equations", []), question[f"{side}knows"]
            news |= worlds[at].keys() - models[at].known(f"({said[at]}) and ({knows})", unknown)
            if "unknown_equations" in question:
                lists[f"{side}rules"] = list(models[at].rules(worlds[at], said[at], unknown))
        cited = least([names & news for names in cited], set)
    answers = [
        {"actual": pick(here, names & {*here}), "other": pick(there, names & {*there})}
        for names in cited
    ]
    return {"answers": answers, **lists, "had_causes": had_causes, "empty": "no_difference"}
