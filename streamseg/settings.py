"""What a run is asked to do. Result files store this, so that the run can be repeated."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from streamseg.errors import StreamsegError, check_choice, check_number
from streamseg.sources.options import ReadOptions

MEASURES = ("utterances", "words", "units")


@dataclass(frozen=True)
class Settings:
    """The settings of a run. Each field is the option of ``streamseg run`` with its name."""

    inputs: Sequence[str]
    learners: Sequence[str]
    reading: ReadOptions = field(default_factory=ReadOptions)
    protocol: str | None = None
    train: str | None = None
    train_format: str | None = None
    by: str | None = None
    each: bool = False
    seed: int = 0
    repeats: int = 1
    shuffle: bool = False
    sample: int | None = None
    take: int | None = None
    count_by: str = "utterances"
    window: int | None = None

    def __post_init__(self) -> None:
        if not self.learners:
            raise StreamsegError("no learner was given: add -l NAME (see `streamseg learners`)")
        if self.by and self.each:
            raise StreamsegError("--by and --each cannot be combined")
        check_number("seed", self.seed, 0, 2**31, whole=True)
        check_choice("count_by", self.count_by, MEASURES)
        for name in ("repeats", "sample", "take", "window"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 1, whole=True)
        if [*self.inputs, self.train].count("-") * self.repeats > 1:
            raise StreamsegError("standard input can be read only once; save it to a file")

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, config: Mapping[str, Any]) -> Self:
        """The inverse of `as_dict`. Settings that ``config`` lacks take their defaults."""
        known = {one.name: config[one.name] for one in fields(cls) if one.name in config}
        known["reading"] = ReadOptions(**_tuples(config.get("reading", {})))
        return cls(**known)


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(one) if isinstance(one, list) else one for key, one in values.items()}
