"""The options of every command that reads utterances: one for each field of `ReadOptions`."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import click

from streamseg.phonology.korean import DOMAINS, LEVELS, RULES
from streamseg.phonology.levels import GOLD_LEVELS
from streamseg.sources.chat.cleaning import DROPPABLE, JOINS, UNTRANSCRIBED
from streamseg.sources.chat.speech import ADDRESSEES
from streamseg.sources.options import ReadOptions, split_names

Command = TypeVar("Command", bound=Callable[..., Any])


def _choice(name: str, choices: Iterable[str], help: str) -> dict[str, Any]:
    kind = click.Choice(list(choices), case_sensitive=False)
    return {"type": kind, "default": getattr(ReadOptions, name), "show_default": True, "help": help}


def _names(help: str) -> dict[str, Any]:
    return {
        "multiple": True,
        "metavar": "A,B",
        "callback": lambda _context, _option, names: split_names(names),
        "help": help,
    }


def _file(help: str) -> dict[str, Any]:
    return {"metavar": "FILE", "help": help}


def _flag(help: str) -> dict[str, Any]:
    return {"is_flag": True, "help": help}


def _age(help: str) -> dict[str, Any]:
    return {"type": float, "metavar": "MONTHS", "help": help}


_OPTIONS: dict[str, dict[str, Any]] = {
    "unit": _choice("unit", ["phone", "syllable"], "What the learner hears as one symbol."),
    "gold": _choice("gold", GOLD_LEVELS, "The boundaries that count as right."),
    "collocations": _file("Runs of words, one a line, that each count as one gold word."),
    "format": _choice(
        "format",
        ["tags", "chars", "units"],
        "tags: text with separators. chars: words between spaces, a character a unit."
        " units: units between spaces, no gold.",
    ),
    "phone_separator": {"default": " ", "help": "A space by default; '' for characters."},
    "syllable_separator": {"default": ";esyll", "show_default": True},
    "word_separator": {"default": ";eword", "show_default": True},
    "morpheme_separator": {"help": "None by default."},
    "spelling": {
        "metavar": "PATH",
        "help": "A parallel file of written words, or a folder of them.",
    },
    "vowels": _file(
        "The nuclei, one a line; or ipa, arpabet or brent, which are otherwise recognised."
    ),
    "onsets": _file("Syllabify with these onsets, one a line. By default they are learned."),
    "language": {"help": "Phonemize CHAT or plain text: ko, or an espeak voice such as en-us."},
    "dictionary": _file("Phonemize with a pronouncing dictionary."),
    "graphemes": _file("Phonemize with a table of graphemes and their phones."),
    "letters": _flag("Take the letters of CHAT or plain text for its phones."),
    "korean": _choice("korean", LEVELS, "Korean as it is spelled, or after its sound rules."),
    "rules_off": _names(f"Korean rules to switch off: {', '.join(RULES)}."),
    "rule_domain": _choice("rule_domain", DOMAINS, "How far Korean rules reach across words."),
    "clitics": _file("The Korean words that join a neighbour in one phrase."),
    "speakers": _names("CHAT speaker codes. By default, every person but the target child."),
    "roles": _names("CHAT roles, such as Mother."),
    "addressee": _choice("addressee", ADDRESSEES, "Only CHAT speech marked as said to them."),
    "min_age": _age("Only CHAT transcripts of a child at least this old."),
    "max_age": _age("Only CHAT transcripts of a child younger than this."),
    "drop": _names(f"Audible CHAT material to leave out: {', '.join(DROPPABLE)}."),
    "standard_forms": _flag("Read CHAT's (be)cause and hafta [: have to] in full."),
    "compounds": _choice("compounds", JOINS, "CHAT's sun+hat as one word or two."),
    "linkages": _choice("linkages", JOINS, "CHAT's teddy_bear as one word or two."),
    "untranscribed": _choice("untranscribed", UNTRANSCRIBED, "A CHAT utterance that has xxx."),
    "tolerant": _flag("Leave out utterances that cannot be cleaned, phonemized or syllabified."),
}


def reading_options(command: Command, without: Collection[str] = ()) -> Command:
    """Give a command the reading options. It collects them with `pop_reading`."""
    for name, option in reversed(_OPTIONS.items()):
        if name not in without:
            command = click.option(f"--{name.replace('_', '-')}", **option)(command)
    return command


def pop_reading(arguments: dict[str, Any]) -> ReadOptions:
    """Take the reading options out of a command's keyword arguments."""
    return ReadOptions(**{name: arguments.pop(name) for name in _OPTIONS if name in arguments})
