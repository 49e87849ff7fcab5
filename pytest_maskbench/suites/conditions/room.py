"""A room. Its direct and early sound is the target, and its late reverberation is interference."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.dsp.channels import early_part, reverberate, room_response
from pytest_maskbench.suites.conditions.step import Signals, Step
from pytest_maskbench.suites.utterance import Utterance

if TYPE_CHECKING:
    from pytest_maskbench.suites.conditions.simulator import Simulator


def _apply(signals: Signals, utterance: Utterance, simulator: "Simulator") -> Signals:
    rooms, rate, rng = simulator.suite.rooms, simulator.rate, simulator.rng(utterance.digest, REVERB.name)
    if rooms:
        response = read_audio(rooms[rng.integers(len(rooms))].path, rate, channel=0)[0]
    else:
        response = room_response(rate, rng)
    return replace(
        signals,
        target=reverberate(signals.target, early_part(response, rate)),
        speech=reverberate(signals.speech, response),
        noise=reverberate(signals.noise, response) if signals.noise.any() else signals.noise,
    )


REVERB = Step("reverb", _apply, changes_target=True)
