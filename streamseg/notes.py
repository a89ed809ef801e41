"""What happened to the input on its way to the learners."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

_EXAMPLES = 5


@dataclass
class Notes:
    """Counts of what was kept, dropped or changed. A run prints them and stores them."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    preprocessing: list[str] = field(default_factory=list)

    def count(self, what: str, example: str | None = None, n: int = 1) -> None:
        """Count an event, such as ``"utterances dropped: untranscribed"``; keep a few examples."""
        self.counts[what] += n
        if example is not None:
            kept = self.examples.setdefault(what, [])
            if len(kept) < _EXAMPLES and example not in kept:
                kept.append(example)

    def preprocessed(self, how: str) -> None:
        """Record a step that used gold or a pass over the whole corpus."""
        if how not in self.preprocessing:
            self.preprocessing.append(how)

    def as_dict(self) -> dict[str, Any]:
        return {
            "counts": dict(self.counts),
            "examples": self.examples,
            "preprocessing": self.preprocessing,
        }
