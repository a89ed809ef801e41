"""An adaptor grammar that learns in one pass."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from streamseg.adaptor.model import Model, check_run
from streamseg.adaptor.schedule import Revision
from streamseg.errors import check_number
from streamseg.learners.base import Segmenter, State
from streamseg.phonology.vowels import Vowels
from streamseg.utterance import Units

if TYPE_CHECKING:
    from streamseg.adaptor.sampler import Sampler


class OnlineAdaptorGrammar(Segmenter):
    """Parse each utterance with an adaptor grammar, then revise some earlier parses.

    Familiarity with an item is the probability that a word is that item.
    """

    def __init__(
        self,
        grammar: str = "colloc3-syll",
        category: str | None = None,
        chains: int = 4,
        steps: int = 30,
        draws: int = 10,
        vowels: Vowels = "ipa",
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        check_run(chains, seed, threads)
        check_number("steps", steps, 0, 100_000, whole=True)
        check_number("draws", draws, 1, 1_000, whole=True)
        self.grammar = grammar
        self.category = category
        self.chains = chains
        self.steps = steps
        self.draws = draws
        self.vowels = vowels
        self.seed = seed
        self.threads = threads
        self._model = Model(grammar, category, vowels=vowels)
        self._learned: Sampler | None = None

    def _new_sampler(self) -> "Sampler":
        from streamseg.adaptor.sampler import Sampler

        return Sampler(self._model, self.chains, self.seed)

    def _sampler(self) -> "Sampler":
        return self._learned or self._new_sampler()

    def learn_one(self, x: Units, y: Sequence[int] | None = None) -> None:
        self._learned = self._sampler()
        self._learned.learn_one(x, Revision(self.steps), self.threads)

    def predict_one(self, x: Units) -> tuple[int, ...]:
        return self.predict_frozen(x)

    def predict_frozen(self, x: Units, place: int = 0) -> tuple[int, ...]:
        return self._sampler().predict([x], self.draws, 1, place)[0]

    def predict_many(self, xs: Sequence[Units]) -> list[tuple[int, ...]]:
        return self._sampler().predict(xs, self.draws, self.threads)

    def lexicon(self) -> Mapping[Units, float]:
        return self._sampler().lexicon()

    def familiarity(self, x: Units) -> float:
        return self._sampler().familiarity(x)

    def get_state(self) -> State:
        from streamseg.adaptor.snapshot import save

        return save(self._sampler())

    def set_state(self, state: State) -> None:
        from streamseg.adaptor.snapshot import restore

        sampler = self._new_sampler()
        restore(sampler, state)
        self._learned = sampler
