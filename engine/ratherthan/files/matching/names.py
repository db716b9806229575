"""Find a model's columns among a table's, whatever their spelling."""

from collections.abc import Hashable, Sequence
from difflib import get_close_matches

from ratherthan.errors import DataError
from ratherthan.files.errors import OptionError, quoted_list
from ratherthan.files.matching.inputs import Input
from ratherthan.files.spelling import fold_name


def pair_columns(
    names: Sequence[Hashable], inputs: Sequence[Input], features: Sequence[Hashable] | None
) -> dict[Hashable, Input]:
    """Find the table's column for each of the model's, in the model's order."""
    if inputs and inputs[0].name is not None:
        return dict(
            zip(find_columns([wanted.name for wanted in inputs], names), inputs, strict=True)
        )
    if not inputs:
        return dict.fromkeys(find_columns(features or (), names), Input(None))
    keys = names if features is None else find_columns(features, names)
    if len(keys) != len(inputs):
        raise OptionError(
            f"The model takes {len(inputs)} columns and names none, but {len(keys)} were given. "
            "List its features, in its order.",
            options=["features"],
        )
    return dict(zip(keys, inputs, strict=True))


def find_columns(
    wanted: Sequence[Hashable], names: Sequence[Hashable], who: str = "The model needs"
) -> list[Hashable]:
    """Find each wanted name among the table's. `who` opens the refusal of a missing one."""
    exact = set(wanted) & set(names)
    spare = [name for name in names if name not in exact]
    found, missing = [], []
    for name in wanted:
        alike = [name] if name in exact else [n for n in spare if fold_name(n) == fold_name(name)]
        if len(alike) > 1:
            raise DataError(
                f"The model's {name!r} could be {quoted_list(alike, ' or ')}. Rename one."
            )
        if not alike:
            missing.append(name)
        elif name not in exact:
            spare.remove(alike[0])
        found += alike
    if missing:
        close = get_close_matches(str(missing[0]), [str(name) for name in spare], n=1)
        fix = f"If {close[0]!r} is {missing[0]!r}, rename it" if close else "Add or rename columns"
        raise DataError(f"{who} {quoted_list(missing)}, which the table lacks. {fix}.")
    return found
