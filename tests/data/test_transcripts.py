import shutil

import pytest

from pytest_maskbench.errors import DataError
from pytest_maskbench.suites.suite import load_suite
from tests.project import DEMO

SAID = ["Please call Stella.", 'Ask her, "when?"']


@pytest.fixture
def load(tmp_path):
    for kind in ("clean", "noisy"):
        (tmp_path / kind).mkdir()
        for number, file in enumerate(sorted((DEMO / "test").rglob("*.ogg"))[:2], 1):
            shutil.copy(file, tmp_path / kind / f"p1_00{number}.ogg")

    def load(text, files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        (tmp_path / "s.yaml").write_text(f"speech: {{path: clean, noisy: noisy, text: {text}}}")
        return load_suite(str(tmp_path / "s.yaml"))

    return load


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("txt", {"txt/p1_001.txt": "\ufeffPlease call\r\nStella.\r\n", "txt/p1_002.txt": SAID[1]}),
        ("txt", {"txt/p1/p1_001.txt": SAID[0], "txt/p1/p1_002.txt": SAID[1], "txt/p2/p2_001.txt": "Other"}),
        ("t.csv", {"t.csv": 'file,text\np1_002.wav,"Ask her, ""when?"""\np1_001,Please call Stella.\n'}),
        ("t.tsv", {"t.tsv": f"Transcript\tPath\n{SAID[0]}\tclean\\p1_001.ogg\n{SAID[1]}\tclean/p1_002.ogg"}),
    ],
)
def test_a_folder_or_a_table_gives_the_transcripts(load, text, files):
    assert [utterance.recording.text for utterance in load(text, files).roles.test] == SAID


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,text\np1_001,Yes\n", "no transcript for p1_002.ogg"),
        ("file,text\np1_001,Yes\np1_002,\n", "no transcript for p1_002.ogg"),
        ("file,text\np1_001,Yes\np1_002,No\np1_001.wav,No\n", "line 4.*another transcript"),
    ],
)
def test_a_missing_or_second_transcript_is_refused(load, table, message):
    with pytest.raises(DataError, match=message):
        load("t.csv", {"t.csv": table})


def test_other_transcripts_make_another_suite(load):
    tables = [{"t.csv": f"file,text\np1_001,Yes\np1_002,{word}\n"} for word in ("No", "Know")]
    assert len({load("null", {}).fingerprint, *(load("t.csv", table).fingerprint for table in tables)}) == 3
