"""Inputs and reading options in, one stream of utterances out."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from streamseg.errors import StreamsegError
from streamseg.notes import Notes
from streamseg.sources.files import SourceFile, find_files, in_order_of_age
from streamseg.sources.options import ReadOptions
from streamseg.sources.spelling import pair_spelling, with_spelling
from streamseg.sources.text import read_text
from streamseg.sources.units import in_syllables
from streamseg.textfiles import StrPath
from streamseg.utterance import Utterance


class Corpus:
    """Inputs that are read lazily, afresh each time the corpus is iterated.

    Parameters
    ----------
    inputs
        Files, folders, manifests, or ``-`` for standard input.
    by
        A column. The files of each of its values come together, in order of age.

    Attributes
    ----------
    notes
        What the latest reading kept, dropped and changed.
    """

    def __init__(
        self,
        inputs: StrPath | Iterable[StrPath],
        options: ReadOptions | None = None,
        by: str | None = None,
    ) -> None:
        names = [inputs] if isinstance(inputs, str | PathLike) else inputs
        self.inputs = [str(name) for name in names]
        if not self.inputs:
            raise StreamsegError("no input was given")
        self.options = options or ReadOptions()
        self.notes = Notes()
        self.files = find_files(self.inputs, self.notes)
        self._found = Notes(self.notes.counts.copy(), dict(self.notes.examples))
        if self.options.spelling:
            self.files = pair_spelling(self.files, str(self.options.spelling))
        if by:
            self.files = in_order_of_age(self.files, by)

    def paths(self) -> list[str]:
        """Every file that shapes the stream: for checksums, and to keep outputs off them."""
        names = [
            *self.inputs,
            *(name for file in self.files for name in (file.path, file.spelling)),
            self.options.vowels,
        ]
        return list(dict.fromkeys(str(name) for name in names if name and Path(name).is_file()))

    def __iter__(self) -> Iterator[Utterance]:
        self.notes = Notes(self._found.counts.copy(), dict(self._found.examples))
        for file in self.files:
            yield from self._read(file)

    def _read(self, file: SourceFile) -> Iterable[Utterance]:
        options = self.options
        # Bare units are taken to be of the kind that the user names.
        syllables = options.unit == "syllable" and options.format != "units"
        stream = read_text(file.path, options.separators(), file.meta, need_syllables=syllables)
        if file.spelling:
            stream = with_spelling(stream, file.spelling, self.notes)
        return map(in_syllables, stream) if syllables else stream


def read(
    inputs: StrPath | Iterable[StrPath], *, by: str | None = None, **options: Any
) -> Iterator[Utterance]:
    """The utterances of files, folders or manifests, lazily. See `ReadOptions` for the keywords."""
    return iter(Corpus(inputs, ReadOptions(**options), by))
