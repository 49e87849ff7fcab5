"""Which columns of a key or a score file hold the enrolment, the test, the label and the score."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import DelimitedFile, Head, Line, named_columns, plain_name
from pytest_maskbench.data.delimited.text import portable
from pytest_maskbench.data.trials.rows import Body, Places, below_title, is_label, is_number, is_value
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

_ALIASES = {
    "enrol": (
        "enroll",
        "enrolment",
        "enrollment",
        "enrolid",
        "enrollid",
        "model",
        "modelid",
        "utt1",
        "file1",
    ),
    "test": ("testid", "segment", "segmentid", "probe", "probeid", "utt2", "file2"),
    "label": ("targettype", "istarget", "samespeaker", "truth"),
    "score": ("llr", "scores", "similarity"),
}
_IGNORED = ("-", "_", "")
# Without a known header, wider tables have too many readings to be worth listing.
_MAX_GUESSED_WIDTH = 10
# ASVspoof's files say what kind of speech and of trial each line has, with or without ids.
_BONA_FIDE, _TRIAL_KINDS = "bonafide", ("target", "nontarget", "spoof")
# After normalising, WeSpeaker adds each side's magnitude and cohort mean.
_WESPEAKER_PLACES, _WESPEAKER_WIDTH = {"enrol": 0, "test": 1, "score": 2, "label": 3}, 8


@dataclass(frozen=True)
class Kind:
    """A key or a score file: the role that it needs besides the ids, and the one that it may have."""

    needs: str
    may_have: str
    option: str

    @property
    def roles(self) -> tuple[str, str, str]:
        return "enrol", "test", self.needs


KEY = Kind("label", "score", "--key-columns")
SCORES = Kind("score", "label", "--score-columns")


def locate(
    path: Path, kind: Kind, layout: str | None, key_ids: tuple[Container[str], ...] = ()
) -> DelimitedFile:
    """The table in a trial file. The key's enrolment and test ids help to tell numeric ids from scores."""
    head = Head(path)
    if layout is not None:
        return _as_specified(head, kind, layout)
    # A key's scores are of no use, but a score file's labels are checked.
    optional = {"label": (*_ALIASES["label"], "target")} if kind is SCORES else {}
    if table := head.under_header({role: _ALIASES[role] for role in kind.roles}, optional):
        return table
    body = _body(head, kind)
    readings = _narrowed(body, list(_readings(body, kind)), key_ids)
    if not readings:
        raise _no_reading(head, kind)
    if body.width == _WESPEAKER_WIDTH and _WESPEAKER_PLACES in readings and body.trials[0] == body.rows[0]:
        readings = [_WESPEAKER_PLACES]
    if len(readings) > 1:
        specs = first_few((quoted(_spec(places, body.width)) for places in readings), 6, " or ")
        raise DataError(
            f"{path} can be read as {specs}. Choose with {kind.option}, or give that option the "
            f"header's names for {','.join(kind.roles)}, in that order."
        )
    return below_title(body, readings[0])


def _as_specified(head: Head, kind: Kind, layout: str) -> DelimitedFile:
    """`layout` gives each column's role in order, or else the header's names for the roles."""
    words = [word.strip() for word in layout.split(",")]
    given = [{"enroll": "enrol"}.get(word.lower(), word.lower()) for word in words]
    places = {role: column for column, role in enumerate(given) if role not in _IGNORED}
    if set(kind.roles) <= places.keys() <= _ALIASES.keys() and all(given.count(r) == 1 for r in places):
        if table := head.under_header({role: (plain_name(words[at]),) for role, at in places.items()}, {}):
            return table
        body = _body(head, kind)
        if len(words) <= body.width:
            return below_title(body, places)
    # Each name stands for itself here, so that it wins over a column that is called `score`.
    names = {plain_name(word): () for word in words}
    if len(words) == len(names) == len(kind.roles) and (table := head.under_header(names, {})):
        table.places = dict(zip(kind.roles, table.places.values(), strict=True))
        return table
    raise DataError(
        f"{head.path} begins {quoted(head.first_line)}, which does not fit {kind.option} {quoted(layout)}. "
        f"Give each column's role in order ({', '.join(kind.roles)}, or - to pass one over), "
        f"or the header's names for {','.join(kind.roles)}."
    )


def _body(head: Head, kind: Kind) -> Body:
    starred = _joins_ids_with_a_star(head.rows[" "])
    for separator, rows in head.rows.items():
        if (separator == "*") != starred:
            continue
        widths = Counter(len(row.cells) for row in reversed(rows) if len(row.cells) >= len(kind.roles))
        if widths and 2 * widths.total() >= len(rows):
            return Body(head, separator, widths.most_common(1)[0][0])
    raise _no_reading(head, kind)


def _joins_ids_with_a_star(rows: list[Line]) -> bool:
    """As ESPnet does: `enrol*test`, and then only a score or a label."""
    joined = ("*" in row.cells[0] and all(map(is_value, row.cells[1:])) for row in rows if len(row.cells) > 1)
    return 2 * sum(joined) > len(rows)


def _readings(body: Body, kind: Kind) -> Iterator[Places]:
    """Every way to give the roles to columns that can hold them. Unnamed, the enrolment comes first."""
    if body.width > _MAX_GUESSED_WIDTH:
        return
    ids = body.mostly(bool) - body.mostly(lambda cell: is_number(cell) and not cell.isdigit())
    ids -= body.mostly(_TRIAL_KINDS.__contains__) | {at for at in ids if _BONA_FIDE in body.cells(at)}
    able = {"enrol": ids, "test": ids, "label": body.mostly(is_label), "score": body.mostly(is_number)}
    named = _named_by_header(body, able)
    able |= named
    # Whole numbers beside a label are as likely to be ids or a row count as scores.
    spare = able[kind.may_have] - (ids if kind is KEY else set())
    for roles in (kind.roles, (*kind.roles, kind.may_have)):
        able[kind.may_have] = spare
        for columns in permutations(range(body.width), len(roles)):
            places = dict(zip(roles, columns, strict=True))
            in_order = places["enrol"] < places["test"] or named.keys() & {"enrol", "test"}
            if in_order and all(column in able[role] for role, column in places.items()):
                yield places


def _named_by_header(body: Body, able: dict[str, set[int]]) -> dict[str, set[int]]:
    """The roles that a header names, where it names only some."""
    for row in body.rows[: body.rows.index(body.trials[0])]:
        if len(row.cells) == body.width and (named := named_columns(row.cells, _ALIASES)):
            return {role: set(columns) for role, columns in named.items() if able[role].issuperset(columns)}
    return {}


def _narrowed(body: Body, readings: list[Places], key_ids: tuple[Container[str], ...]) -> list[Places]:
    """The readings that find the most ids in the key, have sound labels, and explain the most columns."""

    def ids_in_key(places: Places) -> int:
        sides = zip(("enrol", "test"), key_ids, strict=False)
        return sum(portable(cell) in ids for role, ids in sides for cell in body.cells(places[role]))

    def has_only_labels(places: Places) -> bool:
        # In a sorted file, the first rows' numeric ids may all be 0 or 1.
        labels = TextColumn()
        below_title(body, places).read({"label": labels})
        return all(map(is_label, labels.values))

    measures: list[Callable[[Places], int]] = [ids_in_key, len]
    if not key_ids and len({places["label"] for places in readings}) > 1:
        measures.append(has_only_labels)
    for measure in measures:
        merits = [measure(places) for places in readings]
        best = max(merits, default=0)
        readings = [places for places, merit in zip(readings, merits, strict=True) if merit == best]
    return readings


def _spec(places: Places, width: int) -> str:
    roles = {column: role for role, column in places.items()}
    return ",".join(roles.get(column, "-") for column in range(width))


def _no_reading(head: Head, kind: Kind) -> DataError:
    last_row = " ".join(head.rows[" "][-1].cells)
    words = [word for word in re.split(r"[\s,;|*]+", last_row) if word not in ("", _BONA_FIDE)]
    if sum(not is_value(word) or (word.isdigit() and not is_label(word)) for word in words) < 2:
        return DataError(
            f"{head.path} has no ids for its trials: it has lines such as {quoted(last_row)}. Scores and "
            "labels are joined on ids, never by line. Add the enrolment id and the test id to each line."
        )
    values = "1 or 0, target or nontarget" if kind is KEY else "a number"
    return DataError(
        f"{head.path} begins {quoted(head.first_line)}. Expected an enrolment id, a test id and a "
        f"{kind.needs} ({values}) on each line. If it has them, name the columns with {kind.option}."
    )
