"""What an example is. Libraries are imported on use, so that listing examples is instant."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import resources
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from ratherthan import Explainer, Rules
    from ratherthan.training import Trained
    from ratherthan_datasets.rewording import Rewording

MODEL_TITLES = MappingProxyType(
    {
        "forest": "Random forest",
        "boosting": "Gradient boosting",
        "logistic": "Logistic regression",
        "tree": "Decision tree",
        "network": "Neural network",
    }
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Example(ABC):
    """A table to ask about, with models and rules for it. `EXAMPLES` holds them by name.

    `labels` names every column but the `target`, and `first_row` is the row that opens first.
    `arrows` are a plausible causal graph. It is only an illustration, so no set of rules holds it.
    """

    name: str
    title: str
    description: str
    credit: str
    row_noun: str
    target: str
    labels: Mapping[str, str]
    first_row: int
    rule_keys: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"No rules": {}})
    arrows: tuple[tuple[str, str], ...] = ()

    @property
    def rule_sets(self) -> dict[str, Rules]:
        """Sensible rules for this table, by title. Each set holds the labels too."""
        from ratherthan import Rules

        return {title: Rules(**keys, labels=self.labels) for title, keys in self.rule_keys.items()}

    @property
    def rules(self) -> Rules:
        """The default set of rules."""
        return next(iter(self.rule_sets.values()))

    @cached_property
    def rewording(self) -> Rewording:
        """Brings what was stored with an earlier release into the example's present words."""
        from ratherthan_datasets.rewording import rewording_of

        return rewording_of(self.name, self.labels)

    @property
    @abstractmethod
    def models(self) -> Mapping[str, str]:
        """The title of each model by its key. The first is the default."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Load the table.

        Returns
        -------
        pandas.DataFrame
            A new copy of the rows, numbered from 0, with the target last.

        Examples
        --------
        >>> from ratherthan_datasets import EXAMPLES
        >>> list(EXAMPLES["tennis"].table().columns)
        ['Outlook', 'Humidity', 'Wind', 'Play']
        """

    @abstractmethod
    def _train(self, model_key: str, table: pd.DataFrame) -> Trained: ...

    def train(self, model_key: str | None = None) -> Trained:
        """Train one of `models`. Every call gives the same model.

        Parameters
        ----------
        model_key : str, optional
            A key of `models`; by default the first.

        Returns
        -------
        Trained

        Raises
        ------
        ModelError
            If the example has no such model.

        Examples
        --------
        >>> from ratherthan_datasets import EXAMPLES
        >>> EXAMPLES["tennis"].train("tree").model.classes_.tolist()
        ['No', 'Yes']
        """
        if model_key is None:
            model_key = next(iter(self.models))
        if model_key not in self.models:
            from ratherthan import ModelError

            raise ModelError(
                f"{self.name} has no model {model_key!r}; choose from {', '.join(self.models)}."
            )
        return self._train(model_key, self.table())

    def explainer(self, trained: Trained, rules: Rules | None = None) -> Explainer:
        """Build an explainer over the whole table.

        Parameters
        ----------
        trained : Trained
            As `train` returns it.
        rules : Rules, optional
            By default, the example's own. Rules in an earlier release's words are reworded.

        Returns
        -------
        Explainer

        Examples
        --------
        >>> from ratherthan_datasets import EXAMPLES
        >>> tennis = EXAMPLES["tennis"]
        >>> answer = tennis.explainer(tennis.train()).why(tennis.first_row)
        >>> answer.fact, answer.foil
        ('Yes', 'No')
        """
        from ratherthan import Explainer

        inputs = self.table().drop(columns=self.target)
        return Explainer(trained.model, inputs, rules=self.rewording.rules(rules or self.rules))


@dataclass(frozen=True, kw_only=True, eq=False)
class RealExample(Example):
    """Recorded cases, shipped as a file. Models learn from some and are scored on the rest.

    `levels` has the values of each ordered column, lowest first. `encode` is as for `train`.
    """

    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    encode: Callable[..., Any] | None = None

    @property
    def models(self) -> Mapping[str, str]:
        return MODEL_TITLES

    def table(self) -> pd.DataFrame:
        import pandas as pd

        file = resources.files("ratherthan_datasets") / "data" / f"{self.name}.csv.gz"
        with file.open("rb") as stream:
            table = pd.read_csv(stream, compression="gzip", keep_default_na=False, na_values=[""])
        for name, values in self.levels.items():
            table[name] = pd.Categorical(table[name], list(values), ordered=True)
        return table

    def _train(self, model_key: str, table: pd.DataFrame) -> Trained:
        from ratherthan.training import train

        features = list(table.columns.drop(self.target))
        return train(table, self.target, model_key, features, encode=self.encode)


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleExample(Example):
    """Every combination of `values`, decided by `rule`. So each value weighs the same."""

    values: Mapping[str, Sequence[Any]]
    rule: Callable[[pd.DataFrame], Sequence[str]]

    @property
    def models(self) -> Mapping[str, str]:
        return {"tree": MODEL_TITLES["tree"], "rule": "Plain function"}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = pd.DataFrame(itertools.product(*self.values.values()), columns=list(self.values))
        rows[self.target] = self.rule(rows)
        return rows

    def _train(self, model_key: str, table: pd.DataFrame) -> Trained:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder
        from sklearn.tree import DecisionTreeClassifier

        from ratherthan.training import Trained

        outcomes = table.pop(self.target)
        # It takes every column as categories, and fits its rows exactly.
        tree = make_pipeline(
            OneHotEncoder(sparse_output=False), DecisionTreeClassifier(random_state=0)
        )
        model = self.rule if model_key == "rule" else tree.fit(table, outcomes)
        return Trained(model, tuple(table.columns), held_out=table.index[:0])
