"""Keep the libraries' warnings out of the server's terminal."""

import sys
import warnings
from pathlib import Path
from typing import Any

import ratherthan


def hide() -> None:
    """Show only the engine's warnings from now on, unless Python was started with `-W`.

    Filters cannot do this. scikit-learn empties and refills them around each tree, so two threads
    that predict at once can lose them for good, and it then warns of that for every tree.
    """
    engine, show = Path(ratherthan.__file__).parent, warnings.showwarning

    def show_own(message: Any, category: type[Warning], filename: str, *place: Any) -> None:
        if sys.warnoptions or Path(filename).is_relative_to(engine):
            show(message, category, filename, *place)

    warnings.showwarning = show_own  # type: ignore[assignment]
