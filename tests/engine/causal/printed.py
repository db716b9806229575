"""Miller's clauses word for word, by trying every set, setting, intervention and context."""

from functools import cache
from itertools import product

from engine.causal.reference import pick, subsets, value


def meets(world, events):
    return all(world[name] == each for name, each in events.items())


def smaller(claim):
    return subsets(claim)[1:-1]


@cache
def situation(model, given):
    """`given` holds the context and any intervention, whose variables can still be cited."""
    return Situation(model, dict(given))


def at(model, given):
    return situation(model, tuple(sorted(given.items())))


class Situation:
    def __init__(self, model, given):
        self.model, self.given, self.world = model, given, model.solve(given)
        self.undoes, self.causes = cache(self.undoes), cache(self.causes)

    def ac1(self, fact, claim):
        return meets(self.world, claim) and bool(value(fact, self.world))

    def undoes(self, fact, names):
        return any(
            not value(fact, self.model.solve(self.given | pick(self.world, held) | setting))
            for held in subsets(self.model.equations.keys() - set(names))
            for setting in self.model.settings(names)
        )

    def sufficient(self, fact, claim):
        return self.ac1(fact, claim) and self.undoes(fact, tuple(sorted(claim)))

    def ac(self, fact, claim):
        minimal = not any(self.sufficient(fact, pick(claim, part)) for part in subsets(claim)[:-1])
        return [self.ac1(fact, claim), self.undoes(fact, tuple(sorted(claim))), minimal]

    def causes(self, fact, sufficient):
        claims = [pick(self.world, names) for names in subsets(self.world)]
        found = [claim for claim in claims if self.sufficient(fact, claim)]
        return found if sufficient else [claim for claim in found if self.ac(fact, claim)[2]]

    def part(self, fact, claim, sufficient=False):
        return meets(self.world, claim) and any(
            claim.keys() <= cause.keys() for cause in self.causes(fact, sufficient)
        )


def interventions(model):
    return [setting for names in subsets(model.values) for setting in model.settings(names)]


def differ(x, y):
    return all(x[name] != y[name] for name in x)


def with_maximality(clauses, here, other, x, y):
    """A larger claim's first half must be true, so only its second half is varied."""
    larger = (
        (x | pick(here.world, names), y | setting)
        for names in subsets(here.world.keys() & other.values - x.keys())[1:]
        for setting in other.settings(names)
    )
    return [*clauses(x, y), not any(all(clauses(*claim)) for claim in larger)]


def cc(here, fact, foil, x, y, sufficient=False):
    def clauses(x, y):
        yield here.part(fact, x, sufficient)
        yield not value(foil, here.world)
        supposed = (at(here.model, here.given | each) for each in interventions(here.model)[1:])
        yield any(each.part(foil, y, sufficient) for each in supposed)
        yield differ(x, y)

    return with_maximality(clauses, here, here.model, x, y)


def bc(here, there, fact, surrogate, x, y, sufficient=False):
    def clauses(x, y):
        return [here.part(fact, x, sufficient), there.part(surrogate, y, sufficient), differ(x, y)]

    return with_maximality(clauses, here, there.model, x, y)


def allowed(model, knows):
    inputs = [name for name in model.values if name not in model.equations]
    situations = [at(model, context) for context in model.settings(inputs)]
    return [each for each in situations if value(knows, each.world)]


def accepted(known, statement):
    return all(value(statement, each.world) for each in known)


def unsure(known, claim):
    return len({meets(each.world, claim) for each in known}) == 2


def where(known, claim):
    return [each for each in known if meets(each.world, claim)]


def with_minimality(second, *halves):
    parts = ([pick(half, names) for half in halves] for names in smaller(halves[0]))
    return [second(*halves), not any(second(*part) for part in parts)]


def ex(known, fact, x):
    def second(x):
        return all(each.sufficient(fact, x) for each in where(known, x))

    return [accepted(known, fact), *with_minimality(second, x), unsure(known, x)]


def ce(model, known, fact, foil, x, y):
    def second(x, y):
        return all(all(cc(each, fact, foil, x, y, True)) for each in where(known, x))

    after = any(
        unsure([at(model, each.given | setting) for each in known], y)
        for setting in interventions(model)
        if setting != x
    )
    first = accepted(known, f"({fact}) and not ({foil})")
    return [first, *with_minimality(second, x, y), unsure(known, x) and after]


def be(known, other_known, fact, surrogate, x, y):
    def second(x, y):
        pairs = product(where(known, x), where(other_known, y))
        return all(all(bc(*pair, fact, surrogate, x, y, True)) for pair in pairs)

    first = accepted(known, fact) and accepted(other_known, surrogate)
    return [first, *with_minimality(second, x, y), unsure(known, x) and unsure(other_known, y)]
