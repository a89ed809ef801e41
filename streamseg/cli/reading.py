"""The options of every command that reads utterances: one for each field of `ReadOptions`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from streamseg.sources.options import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = [
    click.option(
        "--unit",
        type=click.Choice(["phone", "syllable"], case_sensitive=False),
        default="phone",
        show_default=True,
        help="What the learner hears as one symbol.",
    ),
    click.option(
        "--format",
        type=click.Choice(["tags", "chars", "units"], case_sensitive=False),
        help="tags: text with separators. chars: words between spaces, a character a unit."
        " units: units between spaces, no gold.",
    ),
    click.option("--phone-separator", default=" ", help="A space by default; '' for characters."),
    click.option("--syllable-separator", default=";esyll", show_default=True),
    click.option("--word-separator", default=";eword", show_default=True),
    click.option("--morpheme-separator", help="None by default."),
    click.option(
        "--vowels",
        metavar="FILE",
        help="The nuclei, one a line; or ipa, arpabet or brent, which are otherwise recognised.",
    ),
    click.option(
        "--spelling", metavar="PATH", help="A parallel file of written words, or a folder of them."
    ),
]


def reading_options(command: Command) -> Command:
    """Give a command the reading options. It collects them with `pop_reading`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def pop_reading(arguments: dict[str, Any]) -> ReadOptions:
    """Take the reading options out of a command's keyword arguments."""
    return ReadOptions(**{one.name: arguments.pop(one.name) for one in fields(ReadOptions)})
