"""A fact, foil or surrogate as the page builds it: simple tests, joined by "and" or "or"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ratherthan import CausalModel, language
from ratherthan.causal import Structure, Variable, variable_value_text
from ratherthan.language import COMPARISON_WORDS
from ratherthan.wording import column_name, is_number, value_text

World = Mapping[str, Any]

SIGNS: dict[str, str] = {sign: COMPARISON_WORDS[sign] for sign in ("==", "!=", ">=", "<=")}


class VariableTest(NamedTuple):
    """A variable compared with a value, by one of `SIGNS`."""

    name: str
    sign: str
    value: Any

    def words(self, model: Structure) -> str:
        name = name_of(model, self.name)
        if isinstance(self.value, bool):
            return name if self.value == (self.sign == "==") else f"not “{name}”"
        return f"{name} {SIGNS[self.sign]} {value_of(model, self.name, self.value)}"


@dataclass(frozen=True, slots=True)
class Statement:
    """True when all of its tests are, or with `either`, when one is."""

    tests: tuple[VariableTest, ...] = ()
    either: bool = False

    @classmethod
    def of(cls, world: World, names: Iterable[str] | None = None) -> Self:
        """State that these variables, or else all, have their values."""
        return cls(
            tuple(VariableTest(n, "==", world[n]) for n in (world if names is None else names))
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test.name for test in self.tests))

    @property
    def _joint(self) -> str:
        return " or " if self.either else " and "

    def text(self) -> str:
        """Write it in the expression language."""
        tests = (
            f"{language.quote_name(name)} {sign} {value!r}" for name, sign, value in self.tests
        )
        return self._joint.join(tests) or "True"

    def words(self, model: Structure) -> str:
        """Write it for a heading."""
        return self._joint.join(test.words(model) for test in self.tests)

    def holds(self, world: World) -> bool:
        return language.holds(language.parse(self.text()), world)

    def fitted(self, model: CausalModel) -> Self:
        """Keep the tests that make sense in this model."""
        tests = tuple(
            VariableTest(name, sign, variable.own(value))
            for name, sign, value in self.tests
            if (variable := model.variables.get(name))
            and value in variable.domain
            and sign in signs_of(variable)
        )
        return type(self)(tests, self.either and len(tests) > 1)


def signs_of(variable: Variable) -> dict[str, str]:
    """Return the tests that a variable takes. Only numbers have an order."""
    is_ordered = all(map(is_number, variable.domain))
    return {sign: words for sign, words in SIGNS.items() if is_ordered or sign in ("==", "!=")}


def name_of(model: Structure, name: str) -> str:
    """Return a variable's label, less the unit that its values carry."""
    return column_name(model.labels[name], next(iter(model.variables[name].domain)))


def value_of(model: Structure, name: str, value: Any) -> str:
    """Write a variable's value for a reader."""
    if isinstance(value, bool):
        return variable_value_text(name, model.labels, value)
    return value_text(value, model.labels[name])


def titles_of(model: Structure, names: Iterable[str]) -> dict[str, str]:
    """Title variables for a list to choose from. Those that share a label show their names."""
    titles = {name: name_of(model, name) for name in names}
    if len(set(titles.values())) == len(titles):
        return titles
    return {name: title if title == name else f"{title} ({name})" for name, title in titles.items()}


def values_of(model: Structure, name: str) -> dict[Any, str]:
    """Return each value that a variable can take, with its `value_of`."""
    return {value: value_of(model, name, value) for value in model.variables[name].domain}
