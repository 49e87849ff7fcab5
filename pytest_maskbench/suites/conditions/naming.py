"""Naming a suite's conditions."""

import re
from collections import Counter

from pytest_maskbench.errors import SuiteError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.schema import BUILT_IN_NOISES, SuiteFile

CLEAN, TELEPHONE, REVERB = "clean", "telephone", "reverb"
# The noisy half of a paired corpus, as it was recorded.
PAIRED = "paired"


def noisy(noise: str, snr_db: float) -> Condition:
    # Adding zero turns -0.0 into 0.0.
    return Condition(name=f"{noise}_{snr_db + 0.0:g}dB", noise=noise, snr_db=snr_db + 0.0)


def conditions_of(settings: SuiteFile, *, has_babble: bool) -> dict[Task, list[Condition]]:
    paired = [PAIRED] if settings.speech.noisy else []
    if settings.noises is None:
        noises = [] if paired else list(BUILT_IN_NOISES)
    else:
        noises = [noise.name for noise in settings.noises]
    masks = [Condition(name=name) for name in paired]
    masks += [noisy(noise, snr_db) for noise in noises for snr_db in settings.snrs_db]

    names = settings.speaker_conditions
    if names is None:
        names = [CLEAN, *(["babble_5dB", "babble_0dB"] if has_babble else []), TELEPHONE, REVERB, *paired]
    speakers = [_parse(name, [CLEAN, TELEPHONE, REVERB, *paired], noises) for name in names]

    for conditions in (masks, speakers):
        for name, count in Counter(condition.name for condition in conditions).items():
            if count > 1:
                raise SuiteError(f"The condition {name} is listed twice.")
    if not has_babble and any(condition.noise in BUILT_IN_NOISES for condition in masks + speakers):
        raise SuiteError(
            "Babble, ssn and modulated noise are made from other speakers, and this suite has too few to "
            "spare. Add 'background:' with two or more other speakers, or list only your own noises."
        )
    return {"mask": masks, "speaker": speakers}


def _parse(name: str, plain: list[str], noises: list[str]) -> Condition:
    if name in plain:
        return Condition(name=name)
    noises = list(dict.fromkeys([*BUILT_IN_NOISES, *noises]))
    match = re.fullmatch(r"(.+)_([-+]?\d{1,2}(?:\.\d+)?)dB", name)
    if match and match[1] in noises:
        return noisy(match[1], float(match[2]))
    known = [*plain, *(f"{noise}_0dB" for noise in noises)]
    raise SuiteError(f"speaker_conditions: unknown condition {name!r}. {suggestion(name, known)}")
