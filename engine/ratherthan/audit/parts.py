"""An answer in numbered parts, each of which says what it does not show."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from ratherthan.exports import paragraph_html


class Part(Protocol):
    """One question, its answer in words, and the limits of that."""

    @property
    def title(self) -> str: ...

    def sentences(self) -> list[str]: ...

    def limits(self) -> str: ...


class InParts(ABC):
    """Prints such an answer, and shows it in a notebook."""

    @abstractmethod
    def headline(self) -> str:
        """Give the answer in a sentence."""

    @abstractmethod
    def opening(self) -> list[str]:
        """Write the headline, and whatever else comes before the parts."""

    @abstractmethod
    def parts(self) -> Iterator[Part]:
        """Yield the parts in their order, each as soon as it is worked out."""

    def lines(self) -> Iterator[str]:
        """Write the whole answer, as it prints."""
        yield from self.opening()
        for number, part in enumerate(self.parts(), 1):
            yield from ("", f"{number}. {part.title}")
            told = *self._table_lines(part), *part.sentences(), f"Limits: {part.limits()}"
            yield from (f"  {line}" for line in told)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline()}>"

    def _repr_html_(self) -> str:
        told = [*map(paragraph_html, self.opening())]
        for part in self.parts():
            told.append(paragraph_html(part.title, strong=True))
            told += map(paragraph_html, (*part.sentences(), part.limits()))
        return "".join(told)

    def _table_lines(self, part: Part) -> Sequence[str]:
        return ()

    def _described_parts(self) -> list[dict[str, Any]]:
        return [
            {"question": part.title, "sentences": part.sentences(), "limits": part.limits()}
            for part in self.parts()
        ]
