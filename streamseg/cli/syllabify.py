"""``streamseg syllabify``."""

from functools import partial
from typing import Any

import click

from streamseg.cli import options, tagged
from streamseg.cli.reading import pop_reading, reading_options


@click.command("syllabify")
@options.inputs
@tagged.output
@click.option("--allow-vowelless", is_flag=True, help="Take a word with no vowel for a syllable.")
@partial(reading_options, without=("unit", "gold", "collocations", "spelling"))
def command(
    inputs: tuple[str, ...], output: str | None, allow_vowelless: bool, **arguments: Any
) -> None:
    """Write text again with syllable tags, placed by maximal onset."""
    from streamseg.sources.reading import Corpus
    from streamseg.sources.text import TAGS

    reading = pop_reading(arguments | {"unit": "syllable"})
    separators = TAGS if reading.format == "chars" else reading.separators()
    if not separators.syllable:
        raise click.UsageError("syllabifying needs a word separator and a syllable separator")
    corpus = Corpus(inputs or ("-",), reading)
    tagged.write(corpus, corpus.syllabified(vowelless=allow_vowelless), separators, output)
