import weakref
from collections import Counter
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.preprocessing import normalize

import pytest_maskbench as mb
from pytest_maskbench.errors import SuiteError, SystemFailure
from pytest_maskbench.metrics.measure import SCORES
from pytest_maskbench.metrics.speaker.trial_analysis import TrialAnalysis
from pytest_maskbench.metrics.waveform.reference_eer import REFERENCE_EER
from pytest_maskbench.pipelines.enhancement.instruments import Instruments
from pytest_maskbench.pipelines.speaker import backend, cohort
from pytest_maskbench.pipelines.speaker.cohort import Cohort
from pytest_maskbench.pipelines.speaker.pipeline import SpeakerPipeline
from pytest_maskbench.progress import silent
from pytest_maskbench.reference.features import mfcc
from pytest_maskbench.reference.gmm_ubm import GmmUbm
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import FEWEST_PROBES, Stimuli
from pytest_maskbench.suites.suite import load_suite
from pytest_maskbench.suites.utterance import by_speaker
from pytest_maskbench.systems.declaration import Declaration, Options
from pytest_maskbench.systems.system import System

CLEAN, TELEPHONE = Condition(name="clean"), Condition(name="telephone")
# The calls that come before the first test utterance: 48 recordings are enrolled, and a probe meets 5 models.
EMBEDDED_FIRST, SCORED_FIRST = 48 + FEWEST_PROBES, 5 * FEWEST_PROBES


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MASKBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        stimuli = Stimuli(load_suite("demo"))
        for simulator in stimuli.test_simulator, stimuli.training_simulator:
            simulator.clean = cache(simulator.clean)
        yield stimuli


def task(target, stimuli, arguments=None, **options):
    declaration = Declaration("speaker_model", target, Options(**options), None, 0)
    return SpeakerPipeline(System("mine", declaration, arguments or {}), stimuli)


def run(target, stimuli, condition=CLEAN, **options):
    return task(target, stimuli, **options).run(condition, silent).record


def changed(stimuli, **fields):
    return Stimuli(replace(stimuli.suite, **fields))


def spectrum(audio):
    return mfcc(audio.samples, audio.rate, deltas=False, subtract_mean=False).mean(axis=0)


def scorer(score):
    return type("Mine", (), {"enroll": lambda _, recordings: None, "score": lambda _, model, audio: score()})


def on_call(number, output, otherwise):
    calls = count()
    return lambda *_: output if next(calls) == number else otherwise


def vectors(simulator, utterances, condition=CLEAN):
    found = np.array([spectrum(mb.Audio(simulator.heard(u, condition), 16_000)) for u in utterances], float)
    return normalize(found)


def models(simulator, enrolments):
    return normalize([vectors(simulator, utterances).mean(axis=0) for utterances in enrolments])


def eer(stimuli, scores):
    target = stimuli.suite.trials.target
    return mb.eer(scores[target], scores[~target])


def test_embeddings_are_averaged_and_scored_by_cosine_in_the_order_of_any_trial_list(demo):
    roles, simulator = demo.suite.roles, demo.test_simulator
    cosines = vectors(simulator, roles.test, TELEPHONE) @ models(simulator, roles.enrolments).T
    trials = demo.suite.trials.select(np.random.default_rng(0).permutation(576)[:60])
    record = run(spectrum, changed(demo, trials=trials), TELEPHONE)
    assert (record.system, record.condition, record.repeatable) == ("mine", "telephone", True)
    assert record.scores.dtype == np.float64
    np.testing.assert_allclose(record.scores, cosines[trials.test, trials.model], atol=1e-12)


def test_each_recording_is_embedded_once_apart_from_the_probes_and_the_repeat_check(demo):
    seen = Counter()

    def embed(audio):
        seen[audio.samples.tobytes()] += 1
        return spectrum(audio)

    mine = task(embed, demo, norm="s", calibrate=True)
    for condition in CLEAN, TELEPHONE:
        mine.run(condition, silent)
    recordings = 48 + 2 * 48 + len(demo.suite.training)
    assert (len(seen), seen.total()) == (recordings, recordings + FEWEST_PROBES + 2)


def in_batches(log):
    def embed(audios):
        log.append([hash(audio.samples.tobytes()) for audio in audios])
        return np.array([spectrum(audio) for audio in audios])

    return embed


def test_batches_give_the_unbatched_scores_and_do_not_depend_on_what_ran_before(demo):
    whole, shard, options = [], [], {"norm": "h", "calibrate": True}
    mine = task(in_batches(whole), demo, batch=10, **options)
    mine.run(CLEAN, silent)
    record = mine.run(TELEPHONE, silent).record
    run(in_batches(shard), demo, TELEPHONE, batch=10, **options)
    np.testing.assert_array_equal(record.scores, run(spectrum, demo, TELEPHONE, **options).scores)
    assert record.repeatable
    assert all(batch in whole for batch in shard)
    sizes = list(map(len, shard))
    assert (sizes[:5], sizes[-6:], max(sizes)) == ([10, 10, 10, 10, 8], [10, 10, 10, 10, 8, 10], 10)


def test_a_fault_names_the_batch_or_the_one_recording_that_has_it(demo):
    with pytest.raises(SystemFailure, match=r"^enrolments 1 to 3: gave 2 outputs for a batch of 10"):
        run(lambda audios: [1, 2], demo, batch=10)
    with pytest.raises(SystemFailure, match=r"^enrolment 2: the embedding is all zeros"):
        run(lambda audios: np.outer(np.arange(len(audios)) != 5, [1, 2]), demo, batch=10)


def test_a_model_that_enrols_and_scores_refuses_batches(demo):
    with pytest.raises(SystemFailure, match=r"has enroll\(\) and score\(\).*Remove batch="):
        run(scorer(float), demo, batch=4)


def test_a_class_is_fitted_and_enrolled_once_and_sees_one_object_for_each_utterance(demo):
    log, alive = [], weakref.WeakSet()

    class Mine:
        def fit(self, background):
            first = background[0]
            assert (first.rate, first.samples.dtype, len(background)) == (
                8000,
                "f4",
                len(demo.suite.training),
            )
            log.append(sorted({audio.speaker for audio in background}))

        def reset(self):
            log.append("reset")

        def enroll(self, recordings):
            log.append("enroll")

        def score(self, model, audio):
            assert (vars(audio).keys(), audio.rate) == ({"samples", "rate"}, 8000)
            log.append("same" if audio in alive else "new")
            alive.add(audio)
            return len(alive)

    mine = task(Mine, demo, rate=8000)
    records = [mine.run(condition, silent).record for condition in (CLEAN, TELEPHONE)]
    speakers = list(range(len({utterance.speaker for utterance in demo.suite.training})))
    probed, tested = ["reset", "new", *["same"] * 4] * FEWEST_PROBES, ["reset", "new", *["same"] * 11] * 49
    assert log == [speakers, *["reset", "enroll"] * 12, *probed, *tested * 2]
    assert records[1].scores.max() == 1, "recordings are let go once they are scored"


def test_a_system_that_overwrites_its_input_harms_nobody(demo):
    def vandal(audio):
        vector = spectrum(audio)
        audio.samples[:] = 0
        return vector

    record = run(vandal, demo)
    assert record.repeatable
    np.testing.assert_array_equal(record.scores, run(spectrum, demo).scores)


def emphasised(samples):
    samples[1:] -= 0.97 * samples[:-1]
    return samples


def from_a_copy(audio):
    return emphasised(audio.samples.copy())


def in_place(audio):
    return emphasised(audio.samples)


def by_reassigning(audio):
    audio.samples, audio.rate = from_a_copy(audio), audio.rate // 2
    assert audio.rate == 8000
    return audio.samples


def by_reshaping(audio):
    samples = from_a_copy(audio)
    audio.samples.shape = (1, -1)
    return samples


def through_torch(audio):
    samples = pytest.importorskip("torch").from_numpy(audio.samples)
    return emphasised(samples).numpy()


def once_by_a_flag(audio):
    if not hasattr(audio, "done"):
        audio.done = in_place(audio) is not None
    return audio.samples


kept_in_place = lru_cache(maxsize=1)(in_place)
kept_view = lru_cache(maxsize=1)(lambda audio: audio.samples[:])


def once_by_a_cache(audio):
    kept_in_place(audio)
    return audio.samples


def through_a_kept_view(audio):
    return emphasised(kept_view(audio))


def nearest_mean(samples_of):
    def features(audio):
        samples = samples_of(audio)
        return np.log([samples.std(), np.diff(samples).std()])

    class Mine:
        def fit(self, background):
            self.centre = np.mean([features(audio) for audio in background[:4]], axis=0)
            self.spread = np.std([features(audio) - self.centre for audio in background[:4]], axis=0)

        def enroll(self, recordings):
            return np.mean([features(audio) for audio in recordings], axis=0)

        def score(self, model, audio):
            return -np.linalg.norm((features(audio) - model) / self.spread)

    return Mine


@pytest.fixture(scope="module")
def scores_from_copies(demo):
    return run(nearest_mean(from_a_copy), demo, norm="s").scores


@pytest.mark.parametrize(
    "edit",
    [
        in_place,
        by_reassigning,
        by_reshaping,
        through_torch,
        kept_in_place,
        once_by_a_flag,
        once_by_a_cache,
        through_a_kept_view,
    ],
)
def test_a_model_that_edits_its_audio_scores_as_one_that_copies(demo, scores_from_copies, edit):
    record = run(nearest_mean(edit), demo, norm="s")
    assert record.repeatable
    np.testing.assert_allclose(record.scores, scores_from_copies, atol=1e-4)


def test_features_made_in_place_are_still_kept_for_every_model(demo):
    kept = lru_cache(maxsize=1)(in_place)
    run(nearest_mean(kept), demo)
    fitted, enrolled, tested, repeated = 8, 48, 48, 1
    assert kept.cache_info().misses == fitted + enrolled + FEWEST_PROBES + tested + repeated


def editing_its_model(pack, unpack, edit):
    class Mine:
        def enroll(self, recordings):
            return pack(recordings[0].samples[8000:8016].copy())

        def score(self, model, audio):
            edit(unpack(model))
            return float(unpack(model) @ audio.samples[8000:8016].copy())

    return Mine


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (np.asarray, np.asarray),
        (lambda mean: {"parts": [SimpleNamespace(mean=mean)]}, lambda model: model["parts"][0].mean),
        (lambda mean: pytest.importorskip("torch").from_numpy(mean), np.asarray),
    ],
    ids=["array", "nested", "tensor"],
)
def test_a_score_that_edits_its_model_fails_unless_the_edit_changes_nothing(demo, pack, unpack):
    with pytest.raises(SystemFailure, match=r"^utterance 1: score\(\) changes the model"):
        run(editing_its_model(pack, unpack, emphasised), demo)
    to_unit_length = editing_its_model(pack, unpack, lambda v: np.divide(v, np.linalg.norm(v), out=v))
    assert run(to_unit_length, demo).repeatable


def test_state_carried_between_utterances_is_noticed(demo):
    calls = count()
    assert not run(lambda audio: spectrum(audio) + next(calls) / 100, demo).repeatable


def test_outputs_may_be_rows_lists_or_integers(demo):
    expected = run(spectrum, demo).scores
    for wrap in (lambda v: v[None]), (lambda v: v.tolist()), (lambda v: v.astype(float) * 1e200):
        np.testing.assert_allclose(run(lambda audio, wrap=wrap: wrap(spectrum(audio)), demo).scores, expected)
    assert (run(scorer(lambda: np.int16([[3]])), demo).scores == 3).all()


def test_a_constant_embedding_is_at_chance(demo):
    assert eer(demo, run(lambda audio: np.arange(1, 38) / 7, demo).scores) == 0.5


@pytest.mark.parametrize(
    ("call", "output", "message"),
    [
        (13, [1, np.nan], "^enrolment 4: the embedding has NaN"),
        (EMBEDDED_FIRST + 12, [0, 0], "^utterance 13: the embedding is all zeros"),
        (EMBEDDED_FIRST + 12, [1, 2, 3], "^utterance 13: the embedding has 3 values, but earlier ones had 2"),
        (0, np.ones((5, 2)), r"^enrolment 1: the embedding has shape \(5, 2\).*Pool over time"),
        (0, 0.5, "one vector"),
        (0, None, "return statement"),
        (0, {"embedding": [1, 2]}, "is a dict"),
        (0, [1j, 2], "complex"),
        (EMBEDDED_FIRST + 48, None, "^repeat of utterance 1: "),
    ],
)
def test_unusable_embeddings_say_where_and_what(demo, call, output, message):
    with pytest.raises(SystemFailure, match=message):
        run(on_call(call, output, [1, 2]), demo)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (np.nan, "is NaN"),
        (np.float32("-inf"), "is infinite"),
        (np.array([np.nan]), "has NaN"),
        (np.ones(4), r"has shape \(4,\)"),
        ("0.5", "is a str"),
        (None, "is None"),
        (1e300, r"is 1e\+300"),
    ],
)
def test_unusable_scores_say_where_and_what(demo, output, message):
    with pytest.raises(SystemFailure, match=f"^utterance 13: the score {message}"):
        run(scorer(on_call(SCORED_FIRST + 12 * 12 + 5, output, 0.0)), demo)


def test_a_failed_enrolment_keeps_its_cause_and_is_not_tried_again(demo):
    calls = count()
    mine = task(lambda audio: next(calls) / 0, demo)
    for condition in CLEAN, TELEPHONE:
        with pytest.raises(SystemFailure, match=r"^enrolment 1: raised ZeroDivisionError") as failure:
            mine.run(condition, silent)
        assert isinstance(failure.value.__cause__, ZeroDivisionError)
    assert next(calls) == 1


def test_the_recording_is_named_for_the_terminal_but_not_in_the_message(demo):
    with pytest.raises(SystemFailure) as failure:
        run(on_call(EMBEDDED_FIRST + 2, None, [1, 2]), demo)
    name = demo.suite.roles.test[2].recording.id
    assert name in failure.value.__notes__[0]
    assert name not in str(failure.value)


def test_failing_in_one_condition_spares_the_others(demo):
    mine = task(on_call(EMBEDDED_FIRST + 2, None, [1, 2]), demo)
    with pytest.raises(SystemFailure):
        mine.run(TELEPHONE, silent)
    assert mine.run(CLEAN, silent).record.status == "ok"


def test_half_an_interface_or_params_for_an_instance_are_refused(demo):
    with pytest.raises(SystemFailure, match="needs both enroll"):
        run(type("Half", (), {"enroll": print}), demo)
    with pytest.raises(SystemFailure, match="Decorate the class"):
        run(scorer(float)(), demo, arguments={"size": 2})


def test_a_suite_without_trials_or_background_says_so(demo):
    no_trials, no_background = changed(demo, trials=None), changed(demo, training=[])
    assert reference_scores(no_trials, [None]) == reference_scores(no_background, [None]) == [None]
    with pytest.raises(SuiteError, match="no speaker trials"):
        run(spectrum, no_trials)
    with pytest.raises(SystemFailure, match="Add 'background:'"):
        run(spectrum, no_background, norm="z")
    assert run(spectrum, no_background).status == "ok"


def standardised(scores, against, axis, top=None):
    kept = np.sort(against, axis).take(range(-(top or against.shape[axis]), 0), axis)
    return (scores - kept.mean(axis, keepdims=True)) / kept.std(axis, keepdims=True)


@pytest.mark.parametrize("norm", ["z", "t", "h", "s", "as"])
def test_normalisation_follows_its_definition(demo, norm):
    roles, background, top = (
        demo.suite.roles,
        Cohort.of(demo.suite, demo.suite.training),
        5 if norm == "as" else None,
    )
    tests, enrolled = (
        vectors(demo.test_simulator, roles.test, TELEPHONE),
        models(demo.test_simulator, roles.enrolments),
    )
    impostors = vectors(demo.training_simulator, background.tests, TELEPHONE if norm == "h" else CLEAN)
    z = standardised(tests @ enrolled.T, impostors @ enrolled.T, 0, top)
    t = standardised(tests @ enrolled.T, tests @ models(demo.training_simulator, background.models).T, 1, top)
    expected = {"z": z, "h": z, "t": t}.get(norm, (z + t) / 2)
    mine = task(spectrum, demo, norm=norm, cohort_size=5)
    mine.run(CLEAN, silent)
    np.testing.assert_allclose(mine.run(TELEPHONE, silent).record.scores, expected.ravel(), atol=1e-8)


def test_a_cohort_smaller_than_asked_for_is_noted(demo):
    assert "cohort_size=50 keeps them all" in run(spectrum, demo, norm="as").note


def test_the_cohort_is_bounded_and_drawn_evenly_from_training_speakers(demo, monkeypatch):
    speakers = {utterance.speaker for utterance in demo.suite.training}
    monkeypatch.setattr(cohort, "MOST_MODELS", len(speakers))
    monkeypatch.setattr(cohort, "MOST_TESTS", 2 * len(speakers))
    small = Cohort.of(demo.suite, demo.suite.training)
    assert {*small.tests, *chain(*small.models)} <= set(demo.suite.training)
    assert Counter(u.speaker for u in small.model_heads) == dict.fromkeys(speakers, 1)
    assert Counter(u.speaker for u in small.tests) == dict.fromkeys(speakers, 2)


@pytest.mark.parametrize("sessions", [True, False])
def test_calibration_targets_are_never_heard_at_enrolment(demo, sessions):
    training = [
        u if sessions else replace(u, recording=replace(u.recording, session=None))
        for u in demo.suite.training
    ]
    background = Cohort.of(demo.suite, training)
    pairs = np.argwhere(background.trials()[0])
    assert len(pairs) == 4 * len(background.models)
    for model, test in ((background.models[m], background.tests[t]) for m, t in pairs):
        assert test not in model
        assert test.speaker == model[0].speaker
        assert (test.recording.session != model[0].recording.session) == sessions


@pytest.mark.parametrize("norm", [None, "s"])
def test_calibration_is_one_line_that_lowers_cllr(demo, norm):
    raw, calibrated = (task(spectrum, demo, norm=norm, calibrate=on) for on in (False, True))
    before, after = (
        np.array([t.run(c, silent).record.scores for c in (CLEAN, TELEPHONE)]) for t in (raw, calibrated)
    )
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] == pytest.approx(1)
    target = demo.suite.trials.target
    assert mb.cllr(after[0, target], after[0, ~target]) < mb.cllr(before[0, target], before[0, ~target])


def test_calibration_keeps_both_speakers_of_a_trial_out_of_its_cohort(demo, monkeypatch):
    background, simulator, fitted_on = Cohort.of(demo.suite, demo.suite.training), demo.training_simulator, []
    monkeypatch.setattr(backend, "linear_calibration", lambda *classes: fitted_on.extend(classes) or (1, 0))
    run(spectrum, demo, norm="s", calibrate=True)
    scores = models(simulator, background.models) @ vectors(simulator, background.tests).T
    of_model, of_test = (cohort.speakers_of(part) for part in (background.model_heads, background.tests))
    for trials, found in zip(background.trials(), fitted_on, strict=True):
        for (m, t), score in zip(np.argwhere(trials)[::7], found[::7], strict=True):
            pair = [of_model[m], of_test[t]]
            cohorts = scores[m, ~np.isin(of_test, pair)], scores[~np.isin(of_model, pair), t]
            assert score == pytest.approx(np.mean([(scores[m, t] - c.mean()) / c.std() for c in cohorts]))


class Memoriser:
    """Scores as `spectrum` does, but knows for sure the speaker of each recording that it was fitted on."""

    def fit(self, background):
        self.known = {audio.samples.tobytes(): audio.speaker for audio in background}
        self.analyse = lru_cache(maxsize=1)(
            lambda audio: (normalize([spectrum(audio)])[0], self.known.get(audio.samples.tobytes()))
        )

    def enroll(self, recordings):
        found, speakers = zip(*map(self.analyse, recordings), strict=True)
        return normalize([np.mean(found, axis=0)])[0], speakers[0]

    def score(self, model, audio):
        (mean, enrolled), (vector, speaker) = model, self.analyse(audio)
        if speaker is None and enrolled is None:
            return mean @ vector
        return 5 if speaker == enrolled else mean @ vector - 5


@pytest.mark.parametrize("options", [{"calibrate": True}, {"norm": "s"}, {"norm": "h", "calibrate": True}])
def test_a_model_that_memorises_its_training_speakers_is_not_misled_by_them(demo, options):
    speakers = list(by_speaker(demo.suite.training).values())
    honest = run(spectrum, changed(demo, training=list(chain(*speakers[:4]))), **options)
    np.testing.assert_allclose(run(Memoriser, demo, **options).scores, honest.scores, atol=1e-3)


def with_training_speakers(stimuli, count):
    return changed(stimuli, training=list(chain(*list(by_speaker(stimuli.suite.training).values())[:count])))


@pytest.mark.parametrize("norm", [None, "z", "t", "h", "s", "as"])
def test_three_training_speakers_are_enough_to_fit_and_calibrate(demo, norm):
    three = with_training_speakers(demo, 3)
    record = run(Memoriser, three, norm=norm, calibrate=True)
    assert eer(three, record.scores) < 0.4
    assert ("only two speakers" in record.note) == bool(norm)


def test_two_training_speakers_are_too_few_to_share_with_fit(demo):
    two = with_training_speakers(demo, 2)
    with pytest.raises(SystemFailure, match=r"fit\(\) has not seen.*has 2 in all.*background"):
        run(Memoriser, two, norm="z")
    assert run(Memoriser, two).status == run(spectrum, two, norm="z").status == "ok"


def test_speakers_with_one_recording_go_to_fit_and_the_cohort_takes_no_more_than_it_uses(demo, monkeypatch):
    speakers = list(by_speaker(demo.suite.training).values())
    monkeypatch.setattr(cohort, "MOST_SPEAKERS", 3)
    training = [*(spoken[0] for spoken in speakers[:5]), *chain(*speakers[5:])]
    seen, unseen = cohort.hold_out(training)
    assert (set(seen), set(unseen)) == (set(training[:5]), set(training[5:]))


def with_phrases(stimuli, text_of):
    training = [
        replace(u, recording=replace(u.recording, text=text_of(u.recording))) for u in stimuli.suite.training
    ]
    settings = stimuli.suite.settings.model_copy(update={"text_dependent": True})
    return changed(stimuli, training=training, settings=settings)


@pytest.mark.parametrize(
    "text_of",
    [lambda recording: recording.id, lambda recording: recording.speaker, lambda recording: None],
    ids=["free sentences", "a password each", "no text"],
)
def test_a_background_without_shared_phrases_calibrates_as_free_speech(demo, text_of):
    record = run(spectrum, with_phrases(demo, text_of), calibrate=True)
    np.testing.assert_allclose(record.scores, run(spectrum, demo, calibrate=True).scores)
    assert "fitted on free speech" in record.note


def test_a_background_of_shared_phrases_calibrates_within_each_phrase(demo):
    stimuli = with_phrases(demo, lambda recording: Path(recording.id).stem[-1])
    background = Cohort.of(stimuli.suite, stimuli.suite.training)
    for trials in background.trials():
        texts = {
            (background.models[m][0].recording.text, background.tests[t].recording.text)
            for m, t in np.argwhere(trials)
        }
        assert texts == {(digit, digit) for digit in "1234"}
    assert not run(spectrum, stimuli, calibrate=True).note


def test_a_failed_calibration_names_both_likely_causes(demo):
    with pytest.raises(SystemFailure, match=r"^calibration: .*negate them.*more background"):
        run(scorer(float), demo, calibrate=True)


def test_constant_scores_cannot_be_normalised(demo):
    with pytest.raises(SystemFailure, match=r"^utterance 1: the cohort's scores are all equal"):
        run(scorer(float), demo, norm="t")


def reference_scores(stimuli, waveforms):
    """For each test utterance in turn, its trials' scores by the model that listens to every mask system."""
    seen = [
        SimpleNamespace(truth=SimpleNamespace(index=index), processed=samples, rate=16_000)
        for index, samples in enumerate(waveforms)
    ]
    return [taken.get(SCORES) for taken in Instruments(None, stimuli).take(REFERENCE_EER, seen)]


def test_the_reference_scorer_is_the_gmm_ubm_trained_once(demo, monkeypatch):
    expected, clean = run(GmmUbm, demo).scores, list(demo.for_speakers(CLEAN))
    np.testing.assert_allclose(np.concatenate(reference_scores(demo, clean)), expected, atol=1e-5)
    monkeypatch.delattr(GmmUbm, "fit")
    np.testing.assert_allclose(reference_scores(demo, [clean[0] / 100])[0], expected[:12], atol=1e-4)
    (of_silence,) = reference_scores(demo, [np.zeros(16_000)])
    assert eer(demo, np.tile(of_silence, 48)) == pytest.approx(0.5)


@pytest.mark.usefixtures("demo")
def test_the_reference_model_on_librispeech(real_data):
    stimuli = Stimuli(load_suite("librispeech", real_data))
    scores = np.concatenate(reference_scores(stimuli, stimuli.for_speakers(CLEAN)))
    assert TrialAnalysis(stimuli.suite.trials).eer(scores).value <= 0.072
