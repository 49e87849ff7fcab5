import pytest

from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.groups import read_groups
from pytest_maskbench.errors import DataError


@pytest.mark.parametrize(
    "text",
    [
        "VoxCeleb1 ID\tNationality\tSet\r\n007\tNew Zealand\tdev\r\n7\tNA\t\r\n",
        "\ufeffVoxCeleb2 ID ,Nationality ,Set \n007 ,New Zealand ,dev \n7 ,NA , \n",
        "Our speakers\n\nNATIONALITY;Speaker ID;set\nNew Zealand;007;dev\nNA;7;\nNA;7;\n",
        "who,nationality,set\n007,New Zealand,dev\n7,NA,\n",
    ],
)
def test_tables_of_speakers(write, text):
    assert read_groups(write(text)) == {
        "nationality": {"007": "New Zealand", "7": "NA"},
        "set": {"007": "dev"},
    }


def test_a_table_of_files_may_name_their_speakers(write):
    assert read_groups(write("speaker,path\nann,a\\1.wav\n")) == {"speaker": {"a/1.wav": "ann"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id10001 m\nid10002 f\n", "needs a header"),
        ("ann f\nbob m\neve f\n", "needs a header"),
        ('speaker\tplace\nann\t"New\nZealand"\n', "line 3: .*line break"),
        ("speaker\nann\n", "two columns"),
        ("speaker,age\nann,20\nann,21\n", "line 3: 'ann' has another age on line 2"),
        ("speaker,age,Age\nann,20,21\n", "two columns called 'age'"),
        ("speaker,age\nann,20\n,21\n", "line 3: the id is empty"),
    ],
)
def test_faults(write, text, message):
    with pytest.raises(DataError, match=message):
        read_groups(write(text))


def test_a_speaker_has_one_sex_whichever_rows_state_it(write):
    rows = [("ann", "F"), ("ann", ""), ("bob", ""), ("bob", "male"), ("cy", "f"), ("cy", "m"), ("di", "")]
    for number in range(len(rows)):
        write("", f"{number}.wav")
    table = write("path,speaker,gender\n" + "".join(f"{n}.wav,{a},{b}\n" for n, (a, b) in enumerate(rows)))
    assert [r.sex for r in read_corpus(table)] == ["female"] * 2 + ["male"] * 2 + [None] * 3
