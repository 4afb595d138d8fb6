"""Secondary structure without coordinates: typed strings, FASTA-like files and PSIPRED's .ss2."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from distgraph.errors import InputError, UsageError

Item = str | os.PathLike[str]
Strings = Item | Sequence[Item] | Mapping[str, str]

#: Our own letters, PSIPRED's and DSSP's, in either case. As in a structure, 3-10 helix is loop.
_LETTERS = {"h": "hHiI", "s": "seE", "l": "lLcCtTgGbBpPS-.~"}
_STATES = {letter: state for state, letters in _LETTERS.items() for letter in letters}
_DSSP_ONLY = frozenset("ECTGBIP-~")
LARGEST_FILE = 200_000_000
_SS2_FIELDS = 6


def read_strings(inputs: Strings) -> tuple[dict[str, str], dict[str, str]]:
    """The strings of h, s and l by id, and the cause for each input that could not be read."""
    strings, failures = {}, {}
    seen: Counter[str] = Counter()
    for name, text in _entries(inputs):
        seen[name] += 1
        name = name if seen[name] == 1 else f"{name}#{seen[name]}"
        try:
            strings[name] = _states(text)
        except InputError as error:
            failures[name] = str(error)
    return strings, failures


def _entries(inputs: Strings) -> Iterator[tuple[str, str | InputError]]:
    if isinstance(inputs, Mapping):
        yield from ((str(name), str(text)) for name, text in inputs.items())
        return
    items = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    for number, item in enumerate(items, 1):
        # Unlike Path.exists, this takes a string too long for a file name.
        if os.path.exists(item):  # noqa: PTH110
            path = Path(item)
            for file in sorted(path.rglob("*.ss2")) if path.is_dir() else [path]:
                try:
                    yield from _file_entries(file)
                except (OSError, UnicodeError, InputError) as error:
                    yield file.stem, InputError(f"{file}: {error}")
        elif isinstance(item, str) and _STATES.keys() >= set(item):
            yield f"string{number}", item
        else:
            raise UsageError(f"{str(item)[:80]!r} is neither a file nor a string of h, s and l")


def _file_entries(file: Path) -> list[tuple[str, str]]:
    if file.stat().st_size > LARGEST_FILE:
        raise InputError(f"it is over {LARGEST_FILE // 10**6} MB; split it")
    text = file.read_text(encoding="utf-8-sig")
    lines = [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]
    if not lines:
        raise InputError("it holds no string")
    if file.suffix == ".ss2" or (len(lines[0]) == _SS2_FIELDS and lines[0][0].isdecimal()):
        if any(len(line) != _SS2_FIELDS or line[2] not in ("C", "H", "E") for line in lines):
            raise InputError("a row of .ss2 is a number, a residue, C, H or E, and three scores")
        return [(file.stem, "".join(line[2] for line in lines))]
    if lines[0][0].startswith(">"):
        records: list[tuple[str, list[str]]] = []
        for line in lines:
            if line[0].startswith(">"):
                records.append((("".join(line[: 1 + (line[0] == ">")]))[1:] or file.stem, []))
            else:
                records[-1][1].extend(line)
        return [(name, "".join(pieces)) for name, pieces in records]
    return [(line[0] if len(line) > 1 else file.stem, line[-1]) for line in lines]


def _states(text: str | InputError) -> str:
    if isinstance(text, InputError):
        raise text
    # S is a bend to DSSP, but a strand in a string of H, S and L.
    text = text if _DSSP_ONLY & set(text) else text.replace("S", "s")
    if strange := set(text) - _STATES.keys():
        raise InputError(f"{min(strange)!r} is not h, s, l or a letter of PSIPRED or DSSP")
    if not text:
        raise InputError("the string is empty")
    return text.translate(str.maketrans(_STATES))
