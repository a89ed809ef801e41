"""The settings that say how input is read."""

from dataclasses import dataclass, replace
from typing import Self

from streamseg.errors import StreamsegError, check_choice
from streamseg.sources.text import CHARS, TAGS, UNITS, Separators


@dataclass(frozen=True)
class ReadOptions:
    """How to read input. The fields are the keywords of `read`, the command line's options and
    the keys of a study's corpus.

    Attributes
    ----------
    unit
        ``phone`` or ``syllable``.
    format
        ``tags``, ``chars`` or ``units``. Text is ``tags`` by default.
    phone_separator, syllable_separator, word_separator, morpheme_separator
        The separators of tagged text.
    vowels
        A file with one vowel a line, or the name of a built-in inventory.
    spelling
        A parallel file of written words, or a folder of them.
    """

    unit: str = "phone"
    format: str | None = None
    phone_separator: str = " "
    syllable_separator: str = ";esyll"
    word_separator: str = ";eword"
    morpheme_separator: str | None = None
    vowels: str | None = None
    spelling: str | None = None

    def __post_init__(self) -> None:
        check_choice("unit", self.unit, ("phone", "syllable"))
        if self.format is not None:
            check_choice("format", self.format, ("tags", "chars", "units"))
        self.separators()

    def separators(self) -> Separators:
        """The separators of text in this format."""
        if not self.word_separator:
            raise StreamsegError("the word separator is empty; for no gold, use --format units")
        given = Separators(
            self.phone_separator,
            self.syllable_separator or None,
            self.word_separator,
            self.morpheme_separator or None,
        )
        if self.format in (None, "tags"):
            return given
        if given != TAGS:
            raise StreamsegError(f"separators belong to --format tags, not to {self.format}")
        return CHARS if self.format == "chars" else UNITS

    def or_format(self, format: str) -> Self:
        """These options with ``format``, unless they already say how the text is laid out."""
        return self if self.format or self.separators() != TAGS else replace(self, format=format)
