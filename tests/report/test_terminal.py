import io
import sys

from _pytest._io import TerminalWriter

from pytest_maskbench.report.terminal import Screen


def test_a_character_that_the_console_lacks_is_escaped_alone(monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    screen = Screen()
    screen.table(["system", "stoi"], [["Zoë \N{GREEK SMALL LETTER BETA}", "0.5"], ["plain", "0.7"]])
    TerminalWriter(console).line(str(screen))
    console.flush()
    header, _, first, second = console.buffer.getvalue().decode("cp1252").splitlines()
    assert first.split() == ["Zoë", "\\u03b2", "0.5"]
    assert len(header) == len(first) == len(second)
