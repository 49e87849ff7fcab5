import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.conditions.naming import conditions_of
from pytest_maskbench.suites.schema import SuiteFile, parse_suite, read_suite_file

PLAIN = """name: my-suite
speech: corpus/eval
noises: [ssn, {name: cafe, path: noise/cafe.ogg}]
snrs_db: [-5, 2.5]
"""


def conditions(text):
    return conditions_of(
        parse_suite(text if isinstance(text, bytes) else text.encode(), "s.yaml"), has_babble=True
    )


def test_conditions_are_named_by_noise_and_snr():
    assert [c.name for c in conditions(PLAIN)["mask"]] == ["ssn_-5dB", "ssn_2.5dB", "cafe_-5dB", "cafe_2.5dB"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("conditions: [clean, reverb + ssn_+5.0dB]", ["clean", "reverb+ssn_5dB"]),
        ("conditions: clipped\nsnrs_db: 0", ["babble_0dB", "ssn_0dB", "modulated_0dB", "clipped"]),
        ("conditions: [clean, ssn_0dB]\nnoises: ssn", ["ssn_-5dB", "ssn_0dB", "ssn_5dB", "clean"]),
        (
            "conditions: cafe_3dB+telephone\nnoises: {name: cafe, path: c}\nsnrs_db: []",
            ["cafe_3dB+telephone"],
        ),
    ],
)
def test_conditions_replace_the_default_noises_and_stand_beside_those_asked_for(text, names):
    assert [c.name for c in conditions(f"speech: a\n{text}")["mask"]] == names


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("/", "\\").encode(),
    ],
)
def test_a_file_as_windows_saves_it(saved):
    assert parse_suite(saved, "s.yaml") == parse_suite(PLAIN.encode(), "s.yaml")


def test_values_stay_as_written():
    settings = parse_suite(b"name: no\nspeech: 010\nseed: 010\nbackground:\ntext_dependent: yes", "s.yaml")
    assert (settings.name, settings.speech.path, settings.seed) == ("no", "010", 10)
    assert (settings.background, settings.text_dependent) == (None, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speech: a\nsnr_db: [0]", "unknown key 'snr_db'. Did you mean 'snrs_db'"),
        ("Speech: a", "Did you mean 'speech'"),
        ("speech: {pth: a}", "speech: unknown key 'pth'. Did you mean 'path'"),
        ("name: a", "speech: Field required"),
        ("speech: a\nnoises: [bable]", "Did you mean 'babble'"),
        ("speech: a\nnoises: [{name: cafe}]", "needs a path"),
        ("speech: a\nmetrics: [stio]", "Did you mean 'stoi'"),
        ("speech: a\nsnrs_db: [0, -0.0]", "babble_0dB is listed twice"),
        ("speech: a\nsnrs_db: [nan]", "snrs_db"),
        ("speech: a\nspeaker_conditions: [telefone]", "Did you mean 'telephone'"),
        ("speech: a\nconditions: [reverb+bable_5dB]", r"conditions: .* in 'reverb\+bable_5dB'.*babble_0dB"),
        ("speech: a\nconditions: [reverb+]", "unknown condition ''"),
        ("speech: a\nconditions: [paired]", "unknown condition 'paired'"),
        ("speech: a\nconditions: [clean+reverb]", "stands alone"),
        ("speech: a\nconditions: [ssn_0dB+ssn_5dB]", "ssn twice"),
        ("speech: a\nconditions: [reverb+ssn_5dB, reverb + ssn_+5.0dB]", "listed twice"),
        ("speech: a\nspeech: b", "line 2.*given twice"),
        ("speech: a\nrate: 8000\ngrid: {high: 8000}", "at most 4000 Hz"),
        ("speech: [a", "not valid YAML"),
        ("- a", "should hold keys and values"),
        ("speech: !!python/object/apply:os.getcwd []", "speech: Input should be"),
        ("speech: " + "[" * 10_000, "nested more than 20"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SuiteError, match=message):
        conditions(text)


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "s.yaml").write_bytes(b"#" * 1_000_001)
    with pytest.raises(SuiteError, match="1 MB"):
        read_suite_file(tmp_path / "s.yaml")


FRAGMENTS = st.sampled_from(
    [*"[]{},:-? \n'\"", "&a ", "*a", "0", "1e999", "ssn", "name: ", "path: ", "\\0", "é"]
)
LINES = st.tuples(st.sampled_from(list(SuiteFile.model_fields)), st.lists(FRAGMENTS, max_size=8).map("".join))


@given(
    st.binary(max_size=40)
    | st.lists(LINES.map(": ".join), max_size=3).map(lambda lines: "\n".join(["speech: a", *lines]))
)
def test_any_text_gives_a_suite_or_our_error(text):
    try:
        found = conditions(text)
    except SuiteError as error:
        assert str(error)  # noqa: PT017
    else:
        assert found.keys() == {"mask", "speaker"}
