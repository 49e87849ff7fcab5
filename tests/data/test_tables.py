import pytest

from pytest_maskbench.data.listening import read_listening_scores
from pytest_maskbench.errors import DataError

HEADER = "system,condition,score\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "007,NA,72.5\nb,c,-3\n",
        "\ufeffSystem;CONDITION;Score (%)\r\n007;NA;72,5\r\n;;\r\nb;c;-3",
        "sep=;\nsystem;condition;score\n007;NA;72.5\nb;c;\N{MINUS SIGN}3\n",
        "Score by system and condition, 2024\n\n" + HEADER + '007,NA,"72,5"\n\nb,c,-3,,\n',
        "\tscore\tnotes\tcondition\tsystem\r\t7.25E1\t\tNA\t007\r\t-3\tx, y; z\tc\tb\r",
        "system , condition , score\n 007 , NA , 72.5 %\n b , c , -3%\n",
        'Score of each system and condition\n"system"  "condition" "score"\n"007" "NA" 72.5\n"b" "c" -3\n',
        'system\tcondition\tscore\tnotes\n"007"\tNA\t72.5\t"so\nb\tc\t-3\tfar"\n',
        'system,condition,score,notes\n007,NA,72.5,"two\nlines"\nb,c,-3\n',
    ],
)
def test_files_as_people_save_them(write, text):
    assert read_listening_scores(write(text)) == [("007", "NA", 72.5), ("b", "c", -3.0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "is empty"),
        (HEADER + "a,b,1\n\na,c,n/a", "line 4: the score 'n/a' is not a finite number"),
        (HEADER + "a,b,1\n" * 600 + "a,c,1_0", "line 602: the score '1_0'"),
        (HEADER + "a,b,72,5", "line 2: 'a,b,72,5' has 4 cells, expected 3"),
        (HEADER + 'a,b,"1,234"\na,c,987', "line 2: .*decimal comma or a thousands mark"),
        ("system;condition;score\na;b;1.234\na;c;2,5", "line 3: .*Use one decimal mark"),
        (HEADER + "a,b,0.5\na,c,50%", "line 3: .*percentage"),
        (HEADER + 'a,b,1\n"a,c,2\na,d,3', "line 3: the quotation marks"),
        (
            'system,condition,score,notes\na,b,1,"so\na,c,2\na,d,3,far"',
            "line 2: .*down to line 4 would be one cell",
        ),
        (HEADER + ",b,1", "line 2: the system is empty"),
        ("system,condition,score,Score\na,b,1,2", "could each be the score"),
        ((HEADER + "é,b,1").encode("cp1252"), "not UTF-8"),
        ((HEADER + "a,b,1").encode("utf-16"), "not UTF-8"),
        ((HEADER + "a,b,1").encode("utf-16-le"), "UTF-8"),
    ],
)
def test_faults_give_the_line_and_the_cause(write, text, message):
    with pytest.raises(DataError, match=f"table.txt.*{message}"):
        read_listening_scores(write(text))
