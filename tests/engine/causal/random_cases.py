"""Small random models, and questions about them whose premises are true."""

import copy

from engine.causal.reference import Model, value
from ratherthan.language import compared_values, parse

DOMAINS = [[False, True]] * 4 + [[0, 1], [0, 1, 2], [-1, 0.5, 2], ["a", "b", "c"], [7]]


def number(rng, domains, depth):
    names = [name for name, values in domains.items() if not isinstance(values[0], str)]
    if depth == 0:
        return rng.choice([*names * 3, "1", "2", "0.5"])
    x, y, z = (number(rng, domains, rng.randrange(depth)) for _ in range(3))
    test = condition(rng, domains, depth - 1)
    forms = [f"({x} + {y} + {z})", f"({x} - {y})", f"({x} * {y})", f"(-2 * ({x} + {y}))"]
    forms += [f"min({x}, {y})", f"max({x}, {y}, {z})", f"abs({x})", f"round({x} / 2)"]
    return rng.choice([*forms, f"({x} if {test} else {y})", f"({test})", f"(-({x} + {y}))"])


def condition(rng, domains, depth):
    if depth == 0:
        name = rng.choice([*domains, *list(domains)[-2:]])
        one, other = rng.choices(domains[name], k=2)
        if isinstance(one, bool):
            return name if one else f"(not {name})"
        return rng.choice([f"{name} == {one!r}", f"{name} != {one!r}", f"{name} in {[one, other]}"])
    if rng.random() < 0.25:
        sign = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{number(rng, domains, depth)} {sign} {number(rng, domains, depth - 1)}"
    parts = [condition(rng, domains, rng.randrange(depth)) for _ in range(rng.randint(2, 3))]
    return f"({rng.choice([' and ', ' or ']).join(parts)})"


def computed(rng, earlier):
    domains = {name: entry["values"] for name, entry in earlier.items()}
    if (draw := rng.random()) < 0.7:
        return {"values": [False, True], "equation": condition(rng, domains, rng.randint(1, 2))}
    if draw < 0.85:
        model, text = Model({"variables": earlier}), number(rng, domains, 1)
        values = sorted({float(value(text, w)) + 0 for w in model.settings(model.names(text))})
        if len(values) <= 4:
            return {"values": values, "equation": text}
    one, other = (condition(rng, domains, 1) for _ in range(2))
    return {"values": ["a", "b", "c"], "equation": f"'a' if {one} else 'b' if {other} else 'c'"}


def random_model(rng):
    names = rng.sample("ABCDEFGH", rng.randint(4, 7))
    variables = {name: {"values": rng.choice(DOMAINS)} for name in names[: rng.randint(2, 3)]}
    for name in names[len(variables) :]:
        variables[name] = computed(rng, variables)
    return {"variables": variables}


def varied(rng, spec):
    """The model with a new input and a Boolean equation rewritten, sometimes to the same effect."""
    variables = {"Z": {"values": [False, True]}} if rng.random() < 0.6 else {}
    for name, entry in copy.deepcopy(spec["variables"]).items():
        if "equation" in entry and isinstance(entry["values"][0], bool) and rng.random() < 0.4:
            test = condition(rng, {n: e["values"] for n, e in variables.items()}, 0)
            tail = rng.choice([f"or {test}", f"and {test}", f"and ({test} or not {test})"])
            entry["equation"] = f"({entry['equation']}) {tail}"
        variables[name] = entry
    return {"variables": variables}


def situation(rng, spec):
    """A context, its world, and the last variable's value as a fact."""
    model = Model(spec)
    context = {n: rng.choice(v) for n, v in model.values.items() if n not in model.equations}
    world, last = model.solve(context), list(model.values)[-1]
    fact = f"{last} == {world[last]!r}"
    if rng.random() < 0.2:
        fact += f" {rng.choice(['and', 'or'])} {claim(rng, model, world, True)}"
    return context, world, fact


def claim(rng, model, world, truth):
    text = condition(rng, model.values, rng.randint(0, 1))
    if any(each not in model.values[name] for name, each in compared_values(parse(text))):
        return claim(rng, model, world, truth)  # a question that tests for such a value is refused
    return text if bool(value(text, world)) == truth else f"not ({text})"


def random_case(rng, kind):
    spec = random_model(rng)
    model, (context, world, fact) = Model(spec), situation(rng, spec)
    question = {"kind": kind, "fact": fact}
    case = {"model": spec, "context": context, "question": question}
    sides = {"": (model, world)}
    if kind.startswith(("counterfactual", "presupposed")):
        last = list(model.values)[-1]
        others = [f"{last} == {each!r}" for each in model.values[last] if each != world[last]]
        question["foil"] = rng.choice([*others * 3, claim(rng, model, world, False)])
    if kind.startswith("bifactual"):
        if rng.random() < 0.5:
            case["other_model"] = spec = varied(rng, spec)
        case["other_context"], other_world, question["surrogate"] = situation(rng, spec)
        sides["other_"] = (Model(spec), other_world)
    if kind.endswith("explanations"):
        is_general = rng.random() < 0.5
        for side, (model, world) in sides.items():
            question[f"{side}knows"] = rng.choice(["True", claim(rng, model, world, True)])
            if is_general:
                lacked = set(rng.choices(list(model.equations), k=2))
                question[f"{side}unknown_equations"] = sorted(lacked)
    return case
