"""An input held whole, since WordSeg's tools look at raw lines and give blank ones back."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, Self

from streamseg.sources.text import UNITS, Separators, parse_text
from streamseg.sources.units import in_syllables
from streamseg.textfiles import STDIN, decode_lines
from streamseg.utterance import Utterance


class Text(NamedTuple):
    """Every line of an input, blank ones too."""

    source: str
    lines: list[str]

    @classmethod
    def read(cls, path: str) -> Self:
        """Read a file, or standard input for ``-``."""
        source = STDIN if path == "-" else path
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            return cls(source, [line for _, line in decode_lines(stream, source)])

    def numbered(self) -> Iterable[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        return ((n, line.strip()) for n, line in enumerate(self.lines, 1) if line.strip())

    def utterances(self, separators: Separators = UNITS, unit: str = "phone") -> list[Utterance]:
        lines = ((n, line) for n, line in enumerate(self.lines, 1) if line.strip())
        parsed = list(parse_text(lines, self.source, separators))
        return list(map(in_syllables, parsed)) if unit == "syllable" else parsed

    def rewritten(self, lines: Mapping[int, str], blank: str = "") -> list[str]:
        """New ``lines``, by number, among this text's blank ones. Any other line is left out.

        >>> Text("x", ["a", "", "b", "c"]).rewritten({1: "A", 4: "C"})
        ['A', '', 'C']
        """
        return [
            lines.get(number, blank)
            for number, line in enumerate(self.lines, 1)
            if number in lines or not line.strip()
        ]
