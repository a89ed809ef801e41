"""Korean spelling as phonemes, or as it is said."""

from streamseg.phonology.korean.rules import RULES
from streamseg.phonology.korean.stage import DOMAINS, LEVELS, Korean, check_settings

__all__ = ["DOMAINS", "LEVELS", "RULES", "Korean", "check_settings"]
