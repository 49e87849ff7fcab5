"""What the words in the names of conditions mean."""

import re
from collections.abc import Iterable

_TERMS = {
    "babble": "many people talking at once",
    "ssn": "speech-shaped noise: steady, with the spectrum of speech",
    "modulated": "speech-shaped noise that rises and falls as one talker does",
    "reverb": "in a room",
    "telephone": "300 to 3400 Hz, coded in 8 bits",
    "clipped": "with its peaks cut off",
    "paired": "the corpus's own noisy recordings",
}


def terms_in(conditions: Iterable[str]) -> dict[str, str]:
    steps = {re.sub(r"_[-\d.]+dB$", "", step) for name in conditions for step in name.split("+")}
    return {term: meaning for term, meaning in _TERMS.items() if term in steps}
