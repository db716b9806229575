"""Ask a CatBoost model which values it was trained on. It keeps their hashes, not their names."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

# A table of target statistics is keyed by a value's hash, multiplied by this twice.
_MIXER = 0x4906BA494954CB65


def unseen_values(model: Any, feature: int, values: Sequence[str]) -> list[str]:
    """List the `values` that a feature never held in training; none if the model cannot say."""
    from catboost import Pool

    from ratherthan.models.insides.catboost_codes import json_form

    coded, texts = model.get_cat_feature_indices(), model.get_text_feature_indices()
    if texts or model.get_embedding_feature_indices():
        return []  # such a model has no JSON form
    names = model.feature_names_
    rows = pd.DataFrame({name: values if at in coded else 0 for at, name in enumerate(names)})
    saved = json_form(model, Pool(rows, cat_features=coded))
    # The statistics of this feature alone, not of its combinations with others.
    alone = [
        {"cat_feature_index": coded.index(feature), "combination_element": "cat_feature_value"}
    ]
    keys = {
        int(key)
        for title, table in saved.get("ctr_data", {}).items()
        if json.loads(title)["identifier"] == alone
        for key in table["hash_map"][:: table["hash_stride"]]
    }
    hashes = {each["value"]: each["hash"] for each in saved["features_info"]["cat_features_hash"]}
    return [value for value in values if _key(hashes[value]) not in keys] if keys else []


def _key(unsigned: int) -> int:
    signed = unsigned - 2**32 if unsigned >= 2**31 else unsigned
    return signed * _MIXER**2 % 2**64
