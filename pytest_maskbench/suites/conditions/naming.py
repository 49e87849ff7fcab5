"""From the names in a suite file to its conditions."""

from collections import Counter
from collections.abc import Sequence

from pytest_maskbench.errors import SuiteError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Need, Task
from pytest_maskbench.suites.conditions.noise import noise_step
from pytest_maskbench.suites.conditions.step import Step
from pytest_maskbench.suites.conditions.steps import STEPS, noise_and_snr, step_named, words_of
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.schema import BUILT_IN_NOISES, SuiteFile

CLEAN = "clean"
# The noisy half of a paired corpus, as it was recorded.
PAIRED = "paired"


def noisy(noise: str, snr_db: float) -> Condition:
    return Condition(name=noise_step(noise, snr_db).name, noise=noise, snr_db=snr_db + 0.0)


def conditions_of(settings: SuiteFile, *, has_babble: bool) -> dict[Task, list[Condition]]:
    paired = [PAIRED] if settings.speech.noisy else []
    noises = _noises_at_each_snr(settings, has_babble)
    known = list(dict.fromkeys([*BUILT_IN_NOISES, *noises]))

    def parsed(key: str, names: Sequence[str]) -> list[Condition]:
        return _each_once([_parse(key, name, [CLEAN, *paired], known) for name in names])

    grid = _each_once([noisy(noise, snr_db) for noise in noises for snr_db in settings.snrs_db])
    masks = {
        c.name: c for c in (*parsed("", paired), *grid, *parsed("conditions", settings.conditions or ()))
    }
    names = settings.speaker_conditions
    if names is None:
        names = [CLEAN, *(["babble_5dB", "babble_0dB"] if has_babble else []), "telephone", "reverb", *paired]
    conditions: dict[Task, list[Condition]] = {
        "mask": list(masks.values()),
        "speaker": parsed("speaker_conditions", names),
    }
    if not has_babble and any(step.noise in BUILT_IN_NOISES for step in steps_in(conditions)):
        raise SuiteError(
            "Babble, ssn and modulated noise are made from other speakers, and this suite has too few to "
            "spare. Add 'background:' with two or more other speakers, or list only your own noises."
        )
    return conditions


def steps_in(conditions: dict[Task, list[Condition]]) -> list[Step]:
    return [step for listed in conditions.values() for condition in listed for step in condition.steps]


def names_built_in_noise(settings: SuiteFile) -> bool:
    names = [*(settings.conditions or ()), *(settings.speaker_conditions or ())]
    noises = [found[0] for name in names for word in words_of(name) if (found := noise_and_snr(word))]
    return any(noise in BUILT_IN_NOISES for noise in (*noises, *(n.name for n in settings.noises or ())))


def _noises_at_each_snr(settings: SuiteFile, has_babble: bool) -> list[str]:
    if settings.noises is not None:
        return [noise.name for noise in settings.noises]
    has_other_aim = settings.conditions is not None or (settings.trials and not has_babble)
    if settings.speech.noisy or (has_other_aim and "snrs_db" not in settings.model_fields_set):
        return []
    return list(BUILT_IN_NOISES)


def _each_once(conditions: list[Condition]) -> list[Condition]:
    for name, count in Counter(condition.name for condition in conditions).items():
        if count > 1:
            raise SuiteError(f"The condition {name} is listed twice.")
    return conditions


def _parse(key: str, name: str, as_recorded: Sequence[str], noises: Sequence[str]) -> Condition:
    if name in as_recorded:
        return Condition(name=name, lacks=("degradation", "ideal_mask") if name == CLEAN else ())
    steps: list[Step] = []
    for word in words_of(name):
        step = step_named(word)
        if word in as_recorded:
            raise SuiteError(f"{key}: {word!r} stands alone, and cannot be a step of {name!r}.")
        if step is None or step.noise not in (None, *noises):
            known = [*as_recorded, *(step.name for step in STEPS), *(f"{noise}_0dB" for noise in noises)]
            within = f" in {name!r}" if word != name else ""
            raise SuiteError(f"{key}: unknown condition {word!r}{within}. {suggestion(word, known)}")
        if (step.noise or step.name) in (earlier.noise or earlier.name for earlier in steps):
            raise SuiteError(f"{key}: {name!r} has {step.noise or step.name} twice. Each step may come once.")
        steps.append(step)
    if len(steps) == 1 and (found := noise_and_snr(name.strip())):
        return noisy(*found)
    lacks: tuple[Need, ...] = () if all(step.additive for step in steps) else ("ideal_mask",)
    return Condition(name="+".join(step.name for step in steps), lacks=lacks)
