"""Rules as the user states them, before they meet a table."""

import difflib
import graphlib
import math
import os
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import tomli_w

from ratherthan.errors import DataError
from ratherthan.language import Expression, ExpressionError, Lookup, Name, names, parse, walk
from ratherthan.rules.graph import files
from ratherthan.saving import write_whole
from ratherthan.tables.columns import plain
from ratherthan.wording import is_number, listed, looks_like_date, split_label, value_text

if TYPE_CHECKING:
    import networkx as nx

VERSION = 1
LARGEST_FILE = 1_000_000
LOOKUPS = ("actual", "changed")

Kind = Literal["fixed", "only_up", "only_down", "forbid", "ranges", "links"]
_LISTED: tuple[Kind, ...] = ("fixed", "only_up", "only_down", "forbid")
_MOVEMENTS = ("fixed", "only_up", "only_down")
_LISTS = (*_LISTED, "protected", "not_actionable")
_NOT_BY_COLUMN = ("version", "forbid", "groups", "labels", "favourable", "outcomes")
_KEYED: tuple[Kind, ...] = ("ranges", "links")


class RulesError(DataError):
    """The rules cannot be read, or do not fit the table."""


class UnorderedError(RulesError):
    """A rule gives a direction to a `column` whose categories have no order."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True, slots=True)
class Rule:
    """One rule that limits changes. Its `subject` is a column, or a forbidden condition."""

    kind: Kind
    subject: str
    setting: Any = None
    label: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        name, setting = split_label(self.label)[0] or self.subject, self.setting
        match self.kind:
            case "forbid":
                return f"never {self.subject}"
            case "links":
                return f"{name} follows {setting}"
            case "ranges" if len(setting) == 2 and all(map(_is_range_end, setting)):
                low, high = value_text(setting[0]), value_text(setting[1], self.label)
                return f"{name} stays from {low} to {high}"
            case "ranges":
                return f"{name} only becomes {listed([*map(value_text, setting)], 'or')}"
        verb = {"fixed": "never changes", "only_up": "only goes up", "only_down": "only goes down"}
        return f"{name} {verb[self.kind]}"


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Rules:
    """Domain knowledge for an `Explainer`. Every key is optional; docs/rules.md explains each.

    Parameters
    ----------
    fixed, only_up, only_down : list of str
        Columns that never change, or that change in one direction only.
    protected : list of str
        Columns that are flagged when an answer rests on them.
    not_actionable : list of str
        Columns that can be a reason, but that advice never changes.
    favourable
        The label that people want, as the model gives it. Advice leads only to that.
    outcomes : dict
        The words for each of the model's labels.
    special : dict
        A column's codes that are no quantities, in place of those that were detected.
    forbid : list of str
        Conditions that no changed row may meet.
    ranges : dict
        For a number, its least and greatest new value; for a category, its allowed values.
    orders : dict
        A column's categories, from lowest to highest.
    links : dict
        The formula that recomputes a column when those that it reads change.
    causes : dict or networkx.DiGraph
        Each column's direct causes. The equations are fitted from the table.
    costs : dict
        How hard a column is to change, where 1 is usual.
    groups : dict
        The columns of each named group.
    labels : dict
        A column's name in sentences, with any unit in closing brackets.

    Raises
    ------
    RulesError
        For an unknown key, a setting of the wrong form, or links and causes that form a cycle.

    Examples
    --------
    >>> rules = Rules(only_up=["age"], forbid=["amount > 10 * income"])
    >>> [str(rule) for rule in rules.limiting]
    ['age only goes up', 'never amount > 10 * income']
    """

    version: int = VERSION
    fixed: Sequence[str] = ()
    only_up: Sequence[str] = ()
    only_down: Sequence[str] = ()
    protected: Sequence[str] = ()
    not_actionable: Sequence[str] = ()
    favourable: Any = None
    forbid: Sequence[str] = ()
    ranges: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    orders: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    causes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    outcomes: Mapping[Any, str] = field(default_factory=dict)
    special: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def __new__(cls, /, **keys: Any) -> Self:
        # A later version may have more keys, so its number is the cause to name.
        version = keys.get("version", VERSION)
        if type(version) is not int or version != VERSION:
            raise RulesError(f"This release reads rules of version {VERSION}, not {version!r}.")
        if unknown := [key for key in keys if key not in KEYS]:
            hint = near(unknown[0], KEYS) or f" The keys are {listed(KEYS)}."
            raise RulesError(f"The rules have an unknown key, {unknown[0]!r}.{hint}")
        return object.__new__(cls)

    def __post_init__(self) -> None:
        for key in _LISTS:
            object.__setattr__(self, key, _texts(key, getattr(self, key)))
        object.__setattr__(self, "favourable", _label(self.favourable))
        if hasattr(self.causes, "is_directed"):
            with _reading_graph():
                object.__setattr__(self, "causes", _causes(files.arrows_of(self.causes)))
        for key, (noun, read) in _SETTINGS.items():
            given = getattr(self, key)
            if not isinstance(given, Mapping):
                raise RulesError(f"{key} must map each name to its {noun}, not be {given!r}.")
            settings = {str(k): read(f"The {noun} of {k!r}", v) for k, v in given.items()}
            object.__setattr__(self, key, settings)
        object.__setattr__(self, "causes", _causes(self.arrows))
        if both := [name for name in self.causes if name in self.links]:
            raise RulesError(f"{both[0]!r} has both a link and causes. Keep one of the two.")
        self.conditions()
        self.followers()

    def conditions(self) -> dict[Rule, Expression]:
        """Parse the forbidden conditions."""
        rules = (Rule("forbid", text) for text in self.forbid)
        return {rule: _parsed(rule, rule.subject) for rule in rules}

    def formulas(self) -> dict[Rule, Expression]:
        """Parse the links, and put each after those that it reads."""
        return dict(link for link in self.followers().values() if link)

    def followers(self) -> dict[str, tuple[Rule, Expression] | None]:
        """List the linked and the caused columns, each after what it follows, with any formula."""
        rules = {name: self._rule("links", name, text) for name, text in self.links.items()}
        links = {name: (rule, _parsed(rule, rule.setting)) for name, rule in rules.items()}
        graph = {**{name: new_values_read(link[1]) for name, link in links.items()}, **self.causes}
        try:
            order = list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError as error:
            cycle = error.args[1]
            keys = [key for key in ("links", "causes") if getattr(self, key).keys() & {*cycle}]
            raise RulesError(f"The {listed(keys)} form a cycle: {' -> '.join(cycle)}.") from None
        return {name: links.get(name) for name in order if name in graph}

    @property
    def arrows(self) -> tuple[tuple[str, str], ...]:
        """Each cause with its effect."""
        return tuple((cause, name) for name, causes in self.causes.items() for cause in causes)

    def with_arrows(self, arrows: Iterable[tuple[str, str]]) -> Self:
        """Return the same rules with another causal graph.

        Parameters
        ----------
        arrows
            Pairs of a cause and its effect. With none, every column changes alone.

        Returns
        -------
        Rules

        Examples
        --------
        >>> Rules().with_arrows([("salary", "savings")])
        Rules(causes={'savings': ('salary',)})
        """
        return replace(self, causes=_causes(arrows))

    def with_graph(self, content: str | bytes) -> Self:
        """Return the same rules with the causal graph of a file.

        Parameters
        ----------
        content : str or bytes
            DOT or GraphML.

        Returns
        -------
        Rules

        Examples
        --------
        >>> Rules().with_graph("digraph { age -> salary -> savings }").arrows
        (('age', 'salary'), ('salary', 'savings'))
        """
        with _reading_graph():
            return self.with_arrows(files.read_arrows(_file_text(content, "graph")))

    def graph(self) -> "nx.DiGraph[str]":
        """Return the causal graph for NetworkX.

        Examples
        --------
        >>> list(Rules(causes={"savings": ["salary"]}).graph().edges)
        [('salary', 'savings')]
        """
        return files.as_networkx(self.arrows)

    def to_dot(self) -> str:
        """Return the causal graph as DOT, which `with_graph` and Graphviz read.

        Examples
        --------
        >>> Rules(causes={"savings": ["salary"]}).to_dot().splitlines()
        ['digraph causes {', '    "salary" -> "savings";', '}']
        """
        return files.to_dot(self.arrows)

    def to_graphml(self) -> str:
        """Return the causal graph as GraphML, which `with_graph` reads.

        Examples
        --------
        >>> Rules().with_graph(Rules(causes={"savings": ["salary"]}).to_graphml()).arrows
        (('salary', 'savings'),)
        """
        return files.to_graphml(self.arrows)

    @property
    def limiting(self) -> tuple[Rule, ...]:
        """Every rule that limits changes."""
        return (
            *(self._rule(kind, subject) for kind in _LISTED for subject in getattr(self, kind)),
            *(self._rule(kind, *entry) for kind in _KEYED for entry in getattr(self, kind).items()),
        )

    def _rule(self, kind: Kind, subject: str, setting: Any = None) -> Rule:
        return Rule(kind, subject, setting, self.labels.get(subject, ""))

    def without(self, *dropped: Rule) -> Self:
        """Return the same rules, less some."""
        kept = [rule for rule in self.limiting if rule not in dropped]
        keys: dict[Any, Any] = {k: [r.subject for r in kept if r.kind == k] for k in _LISTED}
        keys |= {k: {r.subject: r.setting for r in kept if r.kind == k} for k in _KEYED}
        return replace(self, **keys)

    def merged(self, other: "Rules") -> Self:
        """Add other rules to these.

        Parameters
        ----------
        other : Rules
            Where both set the same thing, such as a column's order or direction, they give way.

        Returns
        -------
        Rules

        Examples
        --------
        >>> Rules(only_down=["debt"]).merged(Rules(only_up=["age", "debt"]))
        Rules(only_up=('age',), only_down=('debt',))
        """
        keys: dict[str, Any] = {key: getattr(other, key) for key in _LISTS}
        limited = {name for key in _MOVEMENTS for name in getattr(self, key)}
        keys |= {key: [name for name in keys[key] if name not in limited] for key in _MOVEMENTS}
        keys = {key: [*getattr(self, key), *added] for key, added in keys.items()}
        for key in _SETTINGS:
            own = getattr(self, key)
            keys[key] = {**own, **getattr(other, key), **own}
        favourable = other.favourable if self.favourable is None else self.favourable
        return replace(self, **keys, favourable=favourable)

    def named(self) -> dict[str, str]:
        """Return each column that the rules name, with the first key that does."""
        read = [*self.conditions().items(), *self.formulas().items()]
        keys = [key for key in KEYS if key not in _NOT_BY_COLUMN]
        pairs = [
            *((name, key) for key in keys for name in getattr(self, key)),
            *((name, rule.kind) for rule, expression in read for name in names(expression)),
            *((cause, "causes") for cause, _ in self.arrows),
            *((name, "groups") for members in self.groups.values() for name in members),
            *((name, "labels") for name in self.labels),
        ]
        return dict(reversed(pairs))

    def check_columns(self, columns: Iterable[object]) -> None:
        """Refuse rules about a column that the table lacks."""
        known = set(map(str, columns))
        for name, key in reversed(self.named().items()):
            if name not in known:
                hint = near(name, known)
                if not hint and key in ("forbid", "links"):
                    hint = " If it is a value, put it in quotes."
                raise RulesError(
                    f"In {key}, the rules name {name!r}, which is not a column of the table.{hint}"
                )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read rules from a file. See `save` for an example.

        Parameters
        ----------
        path : str or path
            A TOML file with the keys of `Rules`.

        Returns
        -------
        Rules
        """
        try:
            with Path(path).open("rb") as file:
                return cls.from_toml(file.read(LARGEST_FILE + 1))
        except OSError as error:
            raise RulesError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from None

    @classmethod
    def from_toml(cls, content: str | bytes) -> Self:
        """Read rules from the content of a file.

        Parameters
        ----------
        content : str or bytes
            TOML with the keys of `Rules`.

        Returns
        -------
        Rules

        Examples
        --------
        >>> Rules.from_toml('fixed = ["age"]')
        Rules(fixed=('age',))
        """
        text = _file_text(content, "rules")
        try:
            keys = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise RulesError(f"The rules file is not valid TOML: {error}.") from None
        # In TOML a line belongs to the heading above it, where `fixed` would pass for a group.
        for table in ("links", "causes", "costs", "groups", "labels", "outcomes", "special"):
            entries = keys[table] if isinstance(keys.get(table), dict) else {}
            strays = [key for key in _LISTS if isinstance(entries.get(key), list)]
            if table == "outcomes" and "favourable" in entries:
                strays.append("favourable")
            if strays:
                raise RulesError(
                    f"{strays[0]} stands under [{table}]. Move it above every heading."
                )
        return cls(**keys)

    def to_dict(self) -> dict[str, Any]:
        """Return the keys that are set."""
        return {key: value for key in KEYS if (value := getattr(self, key)) not in (None, (), {})}

    def to_toml(self) -> str:
        """Return the content of a file that `load` reads.

        Examples
        --------
        >>> Rules(costs={"age": 2}).to_toml().splitlines()
        ['version = 1', '', '[costs]', 'age = 2.0']
        """
        return tomli_w.dumps(self.to_dict())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            Where to write the TOML.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     Rules(fixed=["age"]).save(f"{folder}/rules.toml")
        ...     Rules.load(f"{folder}/rules.toml")
        Rules(fixed=('age',))
        """
        write_whole(path, lambda stream: stream.write(self.to_toml().encode()), RulesError)

    def __hash__(self) -> int:
        parts = self.to_dict().values()
        return hash(tuple(frozenset(p.items()) if isinstance(p, dict) else p for p in parts))

    def __repr__(self) -> str:
        keys = (f"{key}={value!r}" for key, value in self.to_dict().items() if key != "version")
        return f"Rules({', '.join(keys)})"


KEYS = tuple(each.name for each in fields(Rules))


def new_values_read(expression: Expression) -> list[str]:
    """List the columns on whose new values an expression depends."""
    nodes = [node for node in walk(expression) if isinstance(node, Name | Lookup)]
    return list(dict.fromkeys(n.name for n in nodes if n != Lookup("actual", n.name)))


def near(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the known word nearest to `word`; "" if none is near."""
    by_lower = {each.lower(): each for each in known}
    matches = difflib.get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=0.7)
    return f" Did you mean {by_lower[matches[0]]!r}?" if matches else ""


def _is_range_end(value: Any) -> bool:
    return is_number(value) or looks_like_date(value)


@contextmanager
def naming_rule(rule: Rule) -> Iterator[None]:
    """Turn an error in a rule's expression into a `RulesError` that names the rule."""
    try:
        yield
    except ExpressionError as error:
        raise RulesError(f"In the rule “{rule}”: {error}") from None


@contextmanager
def _reading_graph() -> Iterator[None]:
    try:
        yield
    except files.GraphFileError as error:
        raise RulesError(str(error)) from None


def _file_text(content: str | bytes, kind: str) -> str:
    if len(content) > LARGEST_FILE:
        raise RulesError(f"A {kind} file may have at most {LARGEST_FILE:,} bytes.")
    try:
        text = content if isinstance(content, str) else content.decode()
    except UnicodeDecodeError:
        raise RulesError(f"The {kind} file is not UTF-8 text. Save it again as UTF-8.") from None
    return text.removeprefix("\ufeff")


def _causes(arrows: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    causes: dict[str, tuple[str, ...]] = {}
    for cause, effect in dict.fromkeys(map(tuple, arrows)):
        causes[effect] = (*causes.get(effect, ()), cause)
    return causes


def _parsed(rule: Rule, text: str) -> Expression:
    with naming_rule(rule):
        return parse(text, lookups=LOOKUPS)


def _values(what: str, given: Any) -> tuple[Any, ...]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    values = tuple(map(plain, given)) if is_list else ()
    if not values or any(v is None or isinstance(v, list | tuple | dict | set) for v in values):
        raise RulesError(f"{what} must be a list of values, not {given!r}.")
    return values


def _order(what: str, given: Any) -> tuple[Any, ...]:
    values = _values(what, given)
    if isinstance(given, set | frozenset) or len(set(values)) < len(values):
        raise RulesError(f"{what} must list each category once, from lowest to highest.")
    return values


def _texts(what: str, given: Any) -> tuple[str, ...]:
    if isinstance(given, list | tuple | set) and not given:
        return ()
    values = _values(what, [given] if isinstance(given, str) else given)
    texts = tuple(dict.fromkeys(map(str, values)))
    return tuple(sorted(texts)) if isinstance(given, set | frozenset) else texts


def _members(what: str, given: Any) -> tuple[str, ...]:
    return _texts(what, given) or _values(what, given)


def _text(what: str, given: Any) -> str:
    if not isinstance(given, str) and not is_number(given):
        raise RulesError(f"{what} must be text, not {given!r}.")
    return str(given)


def _label(given: Any) -> Any:
    label = plain(given)
    if not isinstance(label, str | int | float | None):
        raise RulesError(f"favourable must be one of the model's labels, not {given!r}.")
    return label


def _codes(what: str, given: Any) -> tuple[Any, ...]:
    codes = () if isinstance(given, list | tuple) and not given else _values(what, given)
    if not all(map(is_number, codes)):
        raise RulesError(f"{what} must be a list of numbers, not {given!r}.")
    return codes


def _cost(what: str, given: Any) -> float:
    if not is_number(given) or not 0 <= given < math.inf:
        raise RulesError(f"{what} must be a number from 0, not {given!r}.")
    return float(given)


_SETTINGS: dict[str, tuple[str, Callable[[str, Any], Any]]] = {
    "ranges": ("range", _values),
    "orders": ("order", _order),
    "links": ("link", _text),
    "causes": ("causes", _texts),
    "costs": ("cost", _cost),
    "groups": ("columns", _members),
    "labels": ("label", _text),
    "outcomes": ("words", _text),
    "special": ("codes", _codes),
}
