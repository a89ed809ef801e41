"""The sound rules of Korean. Article numbers are those of the Standard Pronunciation rules."""

from collections.abc import Sequence
from functools import lru_cache

from streamseg.phonology.korean.hangul import Block

RULES = (
    "phrase-formation",
    "liaison",
    "coda-neutralization",
    "cluster-simplification",
    "nasal-assimilation",
    "lateral-assimilation",
    "aspiration",
    "h-deletion",
    "palatalization",
    "tensification",
    "voicing",
    "n-insertion",
    "ui-simplification",
)

_NEUTRAL = dict(zip("ㄱㄲㅋㄷㅅㅆㅈㅊㅌㅎㅂㅍ", "ㄱㄱㄱㄷㄷㄷㄷㄷㄷㄷㅂㅂ"))
_NASAL = dict(zip("ㄱㄷㅂ", "ㅇㄴㅁ"))
_TENSE = dict(zip("ㄱㄷㅂㅅㅈ", "ㄲㄸㅃㅆㅉ"))
_ASPIRATED = dict(zip("ㄱㄷㅂㅈ", "ㅋㅌㅍㅊ"))
_PALATAL = dict(zip("ㄷㅌ", "ㅈㅊ"))
_VOICED = {"k": "ɡ", "t": "d", "p": "b", "tɕ": "dʑ"}
_OBSTRUENTS = frozenset("ktpsh")
_CONSONANTS = _OBSTRUENTS | frozenset("mnl")

# Article 11 treats verbs and nouns in ㄺ apart, and these are the nouns. Article 10 names 밟-.
_NOUNS_IN_LK = frozenset(map(Block.of, "닭흙칡삵"))
_BALP = Block.of("밟")


def apply_rules(words: Sequence[str], rules: frozenset[str]) -> list[Block]:
    """The syllables of Hangul ``words`` said in one breath: as many as were written."""
    written = [(Block.of(c), at == 0) for word in words for at, c in enumerate(word)]
    said = []
    onset = written[0][0].onset
    for (block, _), (following, new_word) in zip(written, [*written[1:], (None, True)]):
        coda, next_onset = _join(block, following, new_word, rules)
        plain = block.vowel == "ㅢ" and block.onset and "ui-simplification" in rules  # 5
        said.append(Block(onset, "ㅣ" if plain else block.vowel, coda))
        onset = next_onset
    return said


def voice(phones: Sequence[str]) -> list[str]:
    """``phones`` with the lenis stops voiced between a voiced sound and a vowel or glide.

    >>> voice(["k", "o", "k", "i"])
    ['k', 'o', 'ɡ', 'i']
    """
    said = list(phones)
    for at in range(1, len(phones) - 1):
        if (
            phones[at] in _VOICED
            and phones[at - 1][0] not in _OBSTRUENTS
            and phones[at + 1][0] not in _CONSONANTS
        ):
            said[at] = _VOICED[phones[at]]
    return said


@lru_cache(maxsize=1 << 16)
def _join(left: Block, right: Block | None, new_word: bool, on: frozenset[str]) -> tuple[str, str]:
    """The coda of ``left`` and the onset of ``right``, as they are said side by side."""
    if right is None:
        return _close(left.coda, left, on), ""
    coda, onset = left.coda, right.onset
    if not coda:
        return coda, onset

    # Before a word or a root, a coda is first said as it would be alone (15).
    suffix = not new_word and not _starts_root(left, right)
    if not suffix:
        coda = _close(coda, left, on)
        if _takes_n(right) and "n-insertion" in on:  # 29
            onset = "ㄴ"

    before_i = suffix and _has_suffix_i(right)
    if "h-deletion" in on and coda[-1] == "ㅎ" and not onset:  # 12
        coda = coda[:-1]
    if "aspiration" in on and coda:
        coda, onset = _aspirate(coda, onset, left, before_i, on)
    if "liaison" in on and not onset and coda not in ("", "ㅇ"):  # 13, 14
        coda, onset = coda[:-1], coda[-1]
        if coda and onset == "ㅅ" and "tensification" in on:
            onset = "ㅆ"
    if "palatalization" in on and before_i and right.onset in ("", "ㅎ"):  # 17
        onset = _PALATAL.get(onset, onset)
    if not coda:
        return coda, onset

    if "tensification" in on and _tenses(coda, right):
        onset = _TENSE.get(onset, onset)
    if "h-deletion" in on and coda[-1] == "ㅎ" and right.onset == "ㅅ":  # 12
        coda = coda[:-1]
    verb_in_lk = coda == "ㄹㄱ" and right.onset == "ㄱ" and left not in _NOUNS_IN_LK
    coda = "ㄹ" if verb_in_lk and "cluster-simplification" in on else _close(coda, left, on)  # 11
    return _assimilate(coda, onset, on)


def _starts_root(left: Block, right: Block) -> bool:
    """Whether ``right`` starts with a vowel, in a shape that no ending or particle has."""
    if right.onset or left.coda[-1] in "ㅆㅎ":  # only verb stems end so, and endings follow them
        return False
    closed = right.vowel in "ㅏㅓㅗㅜ" and right.coda not in ("", "ㅆ", "ㅇ")
    return closed or right.vowel in "ㅘㅙㅚㅝㅞㅟ" or _takes_n(right)


def _has_suffix_i(block: Block) -> bool:
    """Whether ``block`` could be the suffix -이-, -히- or -기-, alone or fused with -어 or -었-."""
    return block.vowel == "ㅣ" or (block.vowel == "ㅕ" and block.coda in ("", "ㅆ"))


def _takes_n(block: Block) -> bool:
    """Whether ``block`` is /i/ or /j/ with a coda that only native roots have (잎, 옆, 읽)."""
    if block.onset or block.vowel not in "ㅣㅑㅕㅛㅠ":
        return False
    return len(block.coda) == 2 or block.coda in ("ㅈ", "ㅊ", "ㅌ", "ㅍ")


def _close(coda: str, block: Block, on: frozenset[str]) -> str:
    """``coda`` as it is said at the end of a syllable (9 to 11)."""
    if len(coda) == 2 and "cluster-simplification" in on:
        coda = coda[1] if coda in ("ㄹㄱ", "ㄹㅁ", "ㄹㅍ") or block == _BALP else coda[0]
    if len(coda) == 1 and "coda-neutralization" in on:
        coda = _NEUTRAL.get(coda, coda)
    return coda


def _aspirate(
    coda: str, onset: str, left: Block, before_hi: bool, on: frozenset[str]
) -> tuple[str, str]:
    """A stop and an ㅎ, in either order, as one aspirated onset (12)."""
    if coda[-1] == "ㅎ" and onset in _ASPIRATED:
        return coda[:-1], _ASPIRATED[onset]
    if onset == "ㅎ":
        # The suffix -히- meets the stem's own last consonant; anything else, a closed syllable.
        closed = coda if before_hi else _close(coda, left, on)
        stop = "ㅈ" if closed[-1] == "ㅈ" else _NEUTRAL.get(closed[-1])
        if stop:
            return closed[:-1], _ASPIRATED[stop]
    return coda, onset


def _tenses(coda: str, right: Block) -> bool:
    """Whether ``coda`` tenses a lenis onset: an obstruent (23, 25), or a verb stem's ㄻ (24)."""
    if coda == "ㄹㅁ":
        return not (right.onset == "ㄱ" and (_has_suffix_i(right) or right.vowel == "ㅘ"))
    return coda[-1] in _NEUTRAL


def _assimilate(coda: str, onset: str, on: frozenset[str]) -> tuple[str, str]:
    if "lateral-assimilation" in on and (coda, onset) in (("ㄴ", "ㄹ"), ("ㄹ", "ㄴ")):  # 20
        return "ㄹ", "ㄹ"
    if "nasal-assimilation" in on and coda:
        if onset == "ㄹ" and coda[-1] not in "ㄴㄹ":  # 19
            onset = "ㄴ"
        if onset in ("ㄴ", "ㅁ") and coda in _NEUTRAL:  # 18
            coda = _NASAL[_NEUTRAL[coda]]
    return coda, onset
