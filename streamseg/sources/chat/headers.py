"""What a transcript's headers say of its speakers and its child."""

import datetime
from itertools import takewhile
from typing import NamedTuple

from streamseg.sources.chat.files import ChatFile


class Transcript(NamedTuple):
    """A CHAT file, the role of each speaker code, and the facts about its target child."""

    file: ChatFile
    roles: dict[str, str]
    targets: frozenset[str]
    date: datetime.date | None = None
    child: str = ""
    corpus: str = ""
    sex: str = ""
    birth: str = ""
    age_months: float | None = None


def read_headers(file: ChatFile) -> Transcript:
    """Read ``file`` as far as its first utterance."""
    from pylangacq import CHAT

    tiers = list(takewhile(lambda tier: tier.label[0] != "*", file.tiers()))
    text = "".join(f"{label}:\t{text.strip()}\n" for _, label, text in tiers if text)
    chat = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    headers = chat.headers()[0]
    people = headers.participants
    roles = {person.code.upper(): person.role for person in people}
    targets = [person for person in people if person.role.lower() == "target_child"]
    targets = targets or [person for person in people if person.code.upper() == "CHI"]
    if not targets:
        return Transcript(file, roles, frozenset({"CHI"}), headers.date)
    child = next((person for person in targets if person.code == "CHI"), targets[0])
    return Transcript(
        file,
        roles,
        frozenset(person.code.upper() for person in targets),
        headers.date,
        child.name,
        child.corpus or "",
        (child.sex or "").lower(),
        (child.birth or "").upper(),
        None if child.age is None else round(child.age.in_months(), 2),
    )
