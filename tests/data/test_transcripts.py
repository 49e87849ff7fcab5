import pytest

from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.errors import DataError

ONE, TWO = "Please call, Stella.", 'The "file" has text'


@pytest.fixture
def texts(write, tmp_path):
    for name in ("clean/p232_001", "clean/p257_002", "noisy/p232_001_car", "noisy/p257_002_bus"):
        write("", f"{name}.wav")

    def texts(files):
        for name, content in files.items():
            write(content, name)
        return [
            r.text for r in read_corpus(tmp_path / "clean", noisy=tmp_path / "noisy", text=tmp_path / "text")
        ]

    return texts


@pytest.mark.parametrize(
    "files",
    [
        {
            "text/p232_001.txt": f"\ufeff{ONE}\r\n",
            "text/p257_002.TXT": TWO.replace(" ", "\n", 1),
            "text/x.txt": b"\xff",
        },
        {"text/p232/p232_001.txt": ONE, "text/p257/p257_002.txt": TWO},
        {"text": f"p257_002 {TWO}\np232_001 {ONE}\np232_009 a b c d\n"},
        {"text": f"p232_001_car.wav\t{ONE}\np257_002_bus.wav\t{TWO}\n"},
        {"text": f"id\tFile\tSentence\n1\tclean\\p232_001.wav\t{ONE}\n2\tclean/p257_002.wav\t{TWO}\n"},
        {"text": f'Text,ID\n"{ONE}",p232_001\n"The ""file"" has text",p257_002\n'},
    ],
)
def test_each_form(texts, files):
    assert texts(files) == [ONE, TWO]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"text/p232_001.txt": ONE}, r"no transcript for p257_002\.wav"),
        ({"text": "p232_001\np257_002 Words"}, r"no transcript for p232_001\.wav"),
        ({"text": "other/p232_001 A\np257_002 B"}, r"no transcript for p232_001\.wav"),
        ({"text": "id;text\np232_001;A\np232_001.wav;B"}, "line 3: .* has another text on line 2"),
        ({"text": "p232_001\tp232\tWords"}, "several columns"),
        ({}, "cannot be read"),
    ],
)
def test_faults(texts, files, message):
    with pytest.raises(DataError, match=message):
        texts(files)
