"""What a table says about speakers or utterances, such as their age or nationality."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import DelimitedFile, Head, named_columns
from pytest_maskbench.data.delimited.text import portable, single_spaced
from pytest_maskbench.data.trials.rows import id_form
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

PATH_NAMES = ("file", "filename", "filepath", "wav", "wavpath", "audio", "audiopath", "audiofilepath")
UTTERANCE_NAMES = ("utteranceid", "utt", "uttid", "segmentid")
SPEAKER_NAMES = ("speakerid", "spk", "spkid", "talker", "clientid")
# A table of utterances may name their speakers too, so the narrower id comes first.
_ID_NAMES = {
    "path": PATH_NAMES,
    "utterance": UTTERANCE_NAMES,
    "id": ("voxceleb1id", "voxceleb2id"),
    "speaker": SPEAKER_NAMES,
}


def read_groups(path: Path) -> dict[str, dict[str, str]]:
    """{attribute: {id: group}}. The ids are in the column that is named for them, or else in the first.

    Attributes are the header's other names, in lower case. An empty cell puts its id in no group.
    """
    table = _table_of_ids(Path(path))
    ids = TextColumn(portable)
    others = read_with_others(table, {"id": ids})
    groups: dict[str, dict[str, str]] = {}
    for name, column in others.items():
        first_rows: dict[str, int] = {}
        for row in range(len(table.lines)):
            if column[row] != column[first := first_rows.setdefault(ids[row], row)]:
                raise table.error(
                    row, f"{quoted(ids[row])} has another {name} on line {table.lines[first]}. Keep one."
                )
        groups[name] = {member: column[row] for member, row in first_rows.items() if column[row]}
    return groups


def read_with_others(table: DelimitedFile, columns: Mapping[str, TextColumn]) -> dict[str, TextColumn]:
    """Fill these columns, and return every other one that the header names, by its attribute name."""
    others, places = {}, dict(table.places)
    for place, name in enumerate(map(attribute_name, table.header)):
        if name and place not in places.values():
            if name in others:
                raise DataError(f"{table.path} has two columns called {quoted(name)}. Rename one.")
            others[name] = TextColumn(single_spaced, may_be_empty=True)
            table.places[f"column {name}"] = place
    table.read({**columns, **{f"column {name}": column for name, column in others.items()}})
    return others


def attribute_name(cell: str) -> str:
    return single_spaced(cell).lower()


def _table_of_ids(path: Path) -> DelimitedFile:
    head = Head(path)
    for separator, rows in head.rows.items():
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if widths and 2 * widths.total() >= len(rows):
            header, *below = (row for row in rows if len(row.cells) >= widths.most_common(1)[0][0])
            named = named_columns(header.cells, _ID_NAMES)
            place = next((columns[0] for columns in named.values()), 0)
            if named or not _is_like_data(header.cells, [row.cells for row in below]):
                return DelimitedFile(
                    path, separator, header.line, len(header.cells), {"id": place}, header.cells
                )
            break
    raise DataError(
        f"{path} needs a header, such as 'speaker,nationality', and two columns or more. "
        f"It begins {quoted(head.first_line)}."
    )


def _is_like_data(row: list[str], below: list[list[str]]) -> bool:
    is_like_an_id = any(map(str.isdigit, row[0])) and id_form(row[0]) in {
        id_form(cells[0]) for cells in below
    }
    return is_like_an_id or any(a == b != "" for cells in below for a, b in zip(row, cells, strict=False))
