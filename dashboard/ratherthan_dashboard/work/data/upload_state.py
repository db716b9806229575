"""A visitor's own table and model: the choices on the page, and the last ones that worked."""

import copy
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Self

from ratherthan import Band, DataError, ModelError, RatherThanError, Rules
from ratherthan.files import ClassMatch, PercentScaleError, TableFile, UnknownValuesError, ValueMap
from ratherthan.files.models import load_step_upload, load_upload, with_steps
from ratherthan.fingerprints import digest
from ratherthan.training import KINDS, SCORE_KINDS, train
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.choices import (
    Auto,
    GivenModel,
    GivenTable,
    ReadOptions,
    Recipe,
    TrainingRecord,
    UploadChoices,
)
from ratherthan_dashboard.work.data.reading import PREVIEW_ROWS, TablePreview
from ratherthan_dashboard.work.new_rows import NewRows
from ratherthan_dashboard.work.question import OWN, PageQuestion, Threshold
from ratherthan_dashboard.work.table_and_model import TableAndModel

# "load" and "mapping" are a file or a training that was refused, and so changed nothing.
Step = Literal["table", "load", "mapping", "model", "search", "new rows"]

# With and without the model.
KEPT_READINGS = 2
# These options decide which columns there are.
RESHAPING = {"sheet", "encoding", "separator", "header_row"}


class UploadState:
    """The files and choices of the Data page, and the `TableAndModel` that they give.

    Choices are only noted, and `refresh` acts on them. `loaded` is only replaced by a success.
    A browser's tabs share it, so the slow steps take turns.
    """

    def __init__(self, setup: UploadChoices | None = None, threshold: Threshold = None) -> None:
        self.setup = setup or UploadChoices()
        self.threshold = threshold
        self.table: TableFile | None = None
        self.outline: TablePreview | None = None
        self.problems: dict[Step, RatherThanError] = {}
        self.misfit: UnknownValuesError | PercentScaleError | None = None  # if a map can settle it
        self.model: GivenModel | None = None  # the setup's, behind its steps
        self.class_match: ClassMatch | None = None  # for a model that keeps no class names
        self.loaded: TableAndModel | None = None
        self.name = ""  # a digest of the loaded table and model, for links
        self.last_working: UploadChoices | None = None  # the last setup without a problem
        self._loaded_setup: UploadChoices | None = None
        self._refreshed: tuple[UploadChoices, Threshold] | None = None
        self._readings: tuple[tuple[object, TableFile], ...] = ()
        self._second: tuple[UploadChoices, UploadState] | None = (
            None  # with the table and settings it is for
        )
        self._first_classes: Sequence[Any] = ()  # only for a second model
        # What the Train button is set to.
        self.kind_to_train: str = next(iter(KINDS))
        self.left_out: Sequence[str] = ()
        self._turn = threading.RLock()

    def __copy__(self) -> Self:
        other = type(self)()
        vars(other).update(vars(self), _turn=threading.RLock())
        if self._second:
            other._second = self._second[0], copy.copy(self._second[1])
        return other

    @property
    def is_ready(self) -> bool:
        """Whether `loaded` is the setup as it is shown."""
        return self.loaded is not None and self._loaded_setup == self.setup

    @property
    def is_stale(self) -> bool:
        """Whether something was chosen since the last `refresh`."""
        return self._refreshed != (self.setup, self.threshold)

    def is_like(self, start: "UploadState") -> bool:
        """Say whether nothing was given or chosen since this was a copy of `start`."""
        return self.setup == start.setup and not (self._second and self._second[1].setup.model)

    def sizes(self) -> dict[int, int]:
        """Estimate the bytes of each file and table that is held, by its identity."""
        sizes = self._second[1].sizes() if self._second else {}
        sizes |= self.loaded.sizes() if self.loaded else {}
        sizes |= {id(each.data): int(each.data.memory_usage().sum()) for _, each in self._readings}
        for setup in filter(None, (self.setup, self.last_working, self._loaded_setup)):
            sizes |= {id(each): each.size for each in (setup.model, *setup.steps) if each}
            for file in (setup.table, setup.new_rows):
                if file and isinstance(file.content, bytes):
                    sizes[id(file)] = len(file.content)
        return sizes

    def first_question(self) -> PageQuestion:
        """Return the question about the first row to explain, at the cut-off and rules in use."""
        first = PageQuestion(OWN, self.name, 0)
        if self.loaded is None:
            return first
        first = replace(first, row=self.loaded.opening_row, threshold=self.loaded.threshold)
        return first.under(self.loaded.rules)

    def change(self, **choices: Any) -> None:
        """Note new values for fields of the setup."""
        self.setup = replace(self.setup, **choices)

    def read_with(self, **options: Any) -> None:
        """Note new options for the reader."""
        if RESHAPING & set(options):
            options["kinds"] = {}
        self.change(reading=replace(self.setup.reading, **options))

    def take_table(self, name: str, content: bytes) -> None:
        """Start on a new table. The model, mapping and rules stay, as they may suit it too."""
        table = GivenTable(name, digest(content), content)
        options = ReadOptions(mapping=self.setup.reading.mapping)
        self.change(table=table, reading=options, classes=None)
        self.change(target=Auto.AUTO, id_column=Auto.AUTO)

    def take_new_rows(self, name: str, content: bytes) -> None:
        """Explain these rows, in place of any earlier ones, with the table as their reference."""
        self.change(new_rows=GivenTable(name, digest(content), content), new_reading=ReadOptions())

    def take_model(self, name: str, content: bytes) -> None:
        """Load an uploaded model, or note why it was refused."""
        with self._trying("load"):
            model = load_upload(content, name)
            self._use(GivenModel(name, digest(content), model, size=len(content)))

    def take_step(self, name: str, content: bytes) -> None:
        """Load an uploaded scaler or encoder, to follow the others, or note why it was refused."""
        with self._trying("load"):
            step = GivenModel(
                name, digest(content), load_step_upload(content, name), size=len(content)
            )
            self.use_steps((*self.setup.steps, step))

    def use_steps(self, steps: Sequence[GivenModel]) -> None:
        """Put these steps before the model. They may take other columns than it does."""
        self.change(steps=tuple(steps), features=None, one_hot=None)

    def take_mapping(self, _name: str, content: bytes) -> None:
        """Use an uploaded mapping file, or note why it was refused."""
        with self._trying("mapping"):
            self.read_with(mapping=ValueMap.from_toml(content))

    def map_values(self, more: ValueMap) -> None:
        """Add to the mapping."""
        self.read_with(mapping=(self.setup.reading.mapping or ValueMap()) | more)

    def train(self, kind: str, left_out: Sequence[str]) -> None:
        """Train one of `KINDS` on the table as it reads without a model, or note why not."""
        setup, given, shown = self.setup, self.setup.table, self.table
        with self._trying("load"):
            if given is None or shown is None:
                raise DataError("Load a table first.")
            target, id_column = reading.roles(setup, shown)
            if target is None:
                raise DataError("Choose the target: the column that the model is to predict.")
            # An uploaded model may have respelled the names that are shown.
            own = {new: old for old, new in shown.renamed.items()}
            dropped = [own.get(name, name) for name in (*left_out, id_column) if name is not None]
            self.train_as(Recipe(kind, own.get(target, target), dropped))

    def train_as(self, recipe: Recipe) -> None:
        """Train by a recipe, or raise a `RatherThanError` and change nothing."""
        with self._turn:
            given, options = self.setup.table, self.setup.reading
            if given is None:
                raise DataError("Load a table first.")
            table = self._read(given, None)
            key, target = reading.keys(table), recipe.target
            if target not in key:
                raise DataError(f"The table has no column {target!r} to train on.")
            set_aside = [name for name, kind in options.kinds.items() if kind in ("id", "text")]
            dropped = ({*recipe.left_out, *set_aside} - {target}) & key.keys()
            data = table.data.drop(columns=[key[name] for name in dropped])
            trained = train(data, key[target], recipe.kind)
            training = TrainingRecord(given.digest, options, recipe, trained)
            name = digest(given.digest, options, target, recipe.kind, trained.features)
            self._use(
                GivenModel({**KINDS, **SCORE_KINDS}[recipe.kind], name, trained.model, training)
            )
            self.change(target=target)
            self.kind_to_train, self.left_out = recipe.kind, recipe.left_out

    def go_back(self) -> None:
        """Drop the choices that were made since everything last worked."""
        self.setup = self.last_working or UploadChoices()
        self.threshold = self.loaded.threshold if self.loaded else None

    def at(self, threshold: Threshold) -> TableAndModel | None:
        """Return the work that is in use, moved to this threshold."""
        with self._turn:
            if self.loaded is not None and self.loaded.threshold != threshold:
                self.loaded = self.loaded.at(threshold)
                if self.is_ready:
                    self.threshold = threshold
            return self.loaded

    def under(self, rules: Rules, threshold: Threshold) -> TableAndModel | None:
        """Return the same under these rules, or refuse them and change nothing."""
        with self._turn:
            if self.loaded is not None and self._loaded_setup and self._loaded_setup.rules != rules:
                self.loaded = self.loaded.under(rules)
                self._loaded_setup = replace(self._loaded_setup, rules=rules)
                if self.last_working is not None:
                    self.last_working = replace(self.last_working, rules=rules)
                self.change(rules=rules)
            return self.at(threshold)

    def second(self) -> "UploadState":
        """Return the state of a second model, on the table and settings that `loaded` has."""
        if self.loaded is None or self._loaded_setup is None:
            raise DataError("Load a table and a first model before a second.")
        # Left to the reader, the roles could follow the second model's columns instead.
        roles = self.loaded.recorded, self.loaded.ids
        target, id_column = (
            None if cells is None or cells.name is None else str(cells.name) for cells in roles
        )
        shared = replace(
            self._loaded_setup,
            reading=replace(self._loaded_setup.reading, mapping=None),  # it suits the first model
            target=target,
            id_column=id_column,
            model=None,
            features=None,
            one_hot=None,
            steps=(),
            classes=None,
        )
        if self._second is None or self._second[0] != shared:
            # The model stays, but is loaded anew, or it would answer about the earlier table.
            last = self._second[1] if self._second else UploadState()
            old = last._loaded_setup or last.setup
            uploads = UploadState(replace(shared, model=old.model, features=old.features))
            uploads.change(one_hot=old.one_hot, steps=old.steps, classes=old.classes)
            uploads.read_with(mapping=old.reading.mapping)
            uploads.kind_to_train, uploads.left_out = last.kind_to_train, last.left_out
            uploads._readings = self._readings
            self._second = shared, uploads
        self._second[1]._first_classes = self.loaded.explainer.classes
        return self._second[1]

    def refresh(self) -> None:
        """Read and build whatever the setup now needs, as far as it goes."""
        with self._turn:
            if self.is_stale:
                self._refresh()

    def _refresh(self) -> None:
        setup = self.setup
        self._refreshed = setup, self.threshold
        self.problems, self.table, self.outline = {}, None, None
        self.misfit = self.class_match = None
        model = self.model = self._joined()
        if setup.table is None:
            return
        if model is not None and setup.training is None:
            with self._trying("model"):
                self.table = self._read(setup.table, model, setup.features)
        if self.table is None:
            with self._trying("table"):
                self.table = self._read(setup.table, None)
        if self.table is None:
            self.problems.pop("model", None)
            self.misfit = None
            self.outline = reading.outline(setup.table, setup.reading)
            return
        if model is not None and setup.training is None and setup.features is None:
            self.table = self._follow_roles(setup.table, self.table, model)
        self.outline = TablePreview(self.table.data.head(PREVIEW_ROWS), self.table.layout)
        if model is not None and not self.problems:
            with self._trying("search"):
                self._build(setup.table, self.table, model)
        if not self.problems:
            self.last_working = setup

    def _joined(self) -> GivenModel | None:
        """Return the model behind its steps, or note why they do not fit together."""
        model, steps = self.setup.model, self.setup.steps
        if model is None or not steps:
            return model
        name = f"{model.name} after {', '.join(step.name for step in steps)}"
        content = digest(model.digest, [step.digest for step in steps])
        if self.model is not None and (self.model.name, self.model.digest) == (name, content):
            return self.model
        with self._trying("model"):
            return GivenModel(
                name, content, with_steps([step.model for step in steps], model.model)
            )
        return None

    def _follow_roles(self, given: GivenTable, table: TableFile, model: GivenModel) -> TableFile:
        """Let a chosen target or id correct the reader's guess at the columns of a model."""
        rest = reading.without_roles(self.setup, table)
        is_chosen = (self.setup.target, self.setup.id_column) != (Auto.AUTO, Auto.AUTO)
        is_other = tuple(rest) != table.features
        if is_chosen and is_other and reading.unnamed_inputs(model, table) == len(rest):
            key = reading.keys(table)
            with self._trying("model"):
                return self._read(given, model, [key[name] for name in rest])
        return table

    def _build(self, given: GivenTable, table: TableFile, model: GivenModel) -> None:
        setup = self.setup
        match = self.class_match = reading.class_match(setup, table, model)
        if match and match.target:
            # What the model predicts is a better guess at the target than a column's name.
            table = self.table = replace(table, target=match.target)
        if self.is_ready:
            self.at(self.threshold)
            return
        loaded = reading.prepare(setup, given, table, model, self.threshold, match)
        if self._first_classes:
            if loaded.explainer.gives_scores != isinstance(self._first_classes[0], Band):
                raise ModelError(
                    "One model gives a score and the other labels, so they cannot be compared."
                )
            if loaded.explainer.gives_scores:
                loaded = loaded.at(self._first_classes[1])
        if self._first_classes and set(self._first_classes).isdisjoint(loaded.explainer.classes):
            own, first = (
                ", ".join(map(str, each[:5]))
                for each in (loaded.explainer.classes, self._first_classes)
            )
            raise ModelError(
                f"This model says {own}, and the first says {first}, so they would disagree on "
                "every row. Give both the same names for the outcomes."
            )
        explainer = loaded.explainer
        parts = [table.digest, model.digest, [*explainer.arguments["features"]], explainer.one_hot]
        if match or setup.classes:
            parts.append(explainer.classes)
        if setup.new_rows is not None:
            with self._trying("new rows"):
                file = reading.read_new_rows(setup, setup.new_rows, table, model)
                loaded = loaded.with_new_rows(NewRows.beside(explainer, file))
                parts.append(file.digest)
        if not self.problems:
            self.loaded, self._loaded_setup, self.name = loaded, setup, digest(*parts)[:12]

    def _use(self, model: GivenModel) -> None:
        self.change(model=model, features=None, one_hot=None, steps=(), classes=None)
        self.threshold = None

    def _read(
        self, given: GivenTable, model: GivenModel | None, features: Sequence[Any] | None = None
    ) -> TableFile:
        options = self.setup.reading
        wanted = given.name, given.digest, options, model.digest if model else None, features
        for key, table in self._readings:
            if key == wanted:
                return table
        table = reading.read(given, options, model.model if model else None, features)
        self._readings = (*self._readings, (wanted, table))[-KEPT_READINGS:]
        return table

    @contextmanager
    def _trying(self, step: Step) -> Iterator[None]:
        # A new dict, since visitors start with shallow copies of the launch's state.
        self.problems = {other: words for other, words in self.problems.items() if other != step}
        try:
            yield
        except RatherThanError as error:
            # A copy, as the error itself would keep alive all that its frames held.
            self.problems[step] = RatherThanError(error.cause, command=error.command)
            if step == "model" and isinstance(error, UnknownValuesError | PercentScaleError):
                self.misfit = error
        except Exception as error:
            # Whatever a file provokes, the controls that could undo it must still be drawn.
            logging.getLogger(__name__).exception("The %s step failed", step)
            self.problems[step] = RatherThanError(
                f"This failed unexpectedly, with {type(error).__name__}: {error}"
            )
