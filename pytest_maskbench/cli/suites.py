"""maskbench suites"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from pytest_maskbench.board.notes import notes_on_suite
from pytest_maskbench.cli.arguments import add_data
from pytest_maskbench.cli.printing import printing
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER
from pytest_maskbench.messages import first_few
from pytest_maskbench.suites.design import TASKS
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import BUILT_IN, load_suite
from pytest_maskbench.suites.utterance import Utterance


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("suites", nargs="*", metavar="SUITE", help="a name or a YAML file")
    add_data(command)


def run(arguments: Namespace) -> None:
    with printing() as screen:
        if not arguments.suites:
            screen.table(["suite", "speech"], BUILT_IN.items(), words=2)
            screen.line("To check one, or your own: maskbench suites NAME_OR_FILE")
        for name in arguments.suites:
            stimuli = Stimuli(load_suite(name, arguments.data))
            screen.table(["suite", stimuli.suite.name], _facts(stimuli), words=2)
            for note in notes_on_suite(stimuli.design):
                screen.line(note, "yellow")


def _facts(stimuli: Stimuli) -> Iterator[tuple[str, str]]:
    suite, design = stimuli.suite, stimuli.design
    yield "fingerprint", suite.fingerprint
    yield "test", _amount(suite.roles.test)
    yield "enrolment", _amount([utterance for model in suite.roles.enrolments for utterance in model])
    yield "training", _amount(suite.training)
    yield "test babble", _amount(suite.babble)
    if trials := suite.trials:
        targets = int(trials.target.sum())
        wrong = 0 if trials.wrong_phrase is None else int(trials.wrong_phrase.sum())
        models, impostors = len(suite.roles.enrolments), len(trials) - targets - wrong
        counts = f"{models:,} models, {targets:,} target, {impostors:,} non-target"
        yield "trials", counts + (f", {wrong:,} wrong-phrase" if wrong else "")
    excluded = [suite.roles.test[index].recording.id for index in design.excluded]
    yield "excluded", f"{len(excluded)}: {first_few(excluded, 20)}" if excluded else "none"
    if suite.rooms:
        others = f"; left out {first_few([path.name for path in suite.not_rooms])}" if suite.not_rooms else ""
        yield "rooms", f"{len(suite.rooms):,}{others}"
    for task in TASKS:
        yield f"{task} conditions", first_few(design.condition_names(task), 12) or "none"


def _amount(utterances: Sequence[Utterance]) -> str:
    if not utterances:
        return "none"
    speakers = len({utterance.speaker for utterance in utterances} - {UNKNOWN_SPEAKER})
    sessions = len({(utterance.speaker, utterance.recording.session) for utterance in utterances})
    hours = sum(utterance.seconds for utterance in utterances) / 3600
    counts = {"utterance": len(utterances)} | ({"speaker": speakers, "session": sessions} if speakers else {})
    return ", ".join([*(f"{n:,} {what}{'s' * (n != 1)}" for what, n in counts.items()), f"{hours:.3g} hours"])
