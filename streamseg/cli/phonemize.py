"""``streamseg phonemize``."""

from functools import partial
from typing import Any

import click

from streamseg.cli import options, tagged
from streamseg.cli.reading import pop_reading, reading_options
from streamseg.sources.options import SEPARATORS


@click.command("phonemize")
@options.inputs
@tagged.output
@partial(reading_options, without=("unit", "format", "spelling", *SEPARATORS))
def command(inputs: tuple[str, ...], output: str | None, **arguments: Any) -> None:
    """Write CHAT or plain text as tagged phones.

    A line of plain text keeps its number: one that is left out becomes a blank line.
    """
    from streamseg.sources.reading import Corpus
    from streamseg.sources.text import TAGS

    reading = pop_reading(arguments)
    if not reading.phonemizes:
        raise click.UsageError("give --language, --dictionary, --graphemes or --letters")
    corpus = Corpus(inputs or ("-",), reading)
    tagged.write(corpus, corpus, TAGS, output, keep_lines=not corpus.is_chat)
