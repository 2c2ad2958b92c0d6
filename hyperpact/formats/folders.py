"""Other tools' scenarios: a folder with one domain file and a profile file for each party."""

import filecmp
import importlib
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hyperpact.errors import InputError, unknown
from hyperpact.formats.text import fault_in, read_opening
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario

# In order of preference, where a folder has a scenario in several formats.
_READERS = (
    ("genius.reader", (".xml",)),
    ("geniusweb", (".json",)),
    ("negmas.reader", (".yml", ".yaml")),
    ("negmas.reader", (".json",)),
    ("negolog", (".json",)),
)
_SUFFIXES = {suffix for _, suffixes in _READERS for suffix in suffixes}
_OWN_OPENING = re.compile(r'\{"format": |name: .*\nissues:\n  (?!- )')
_MOST_PROFILES_SUGGESTED = 30


class Reader(Protocol):
    """The module of a format."""

    def role(self, path: Path) -> str | None:
        """Whether the file is a "domain", a "profile", "both" or (None) a stray.

        One that may be a broken profile is a profile, so that no party is lost in silence.
        """

    def read(self, domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
        """A party for each profile. It adds to `notes` what it changed or left out."""


@dataclass(frozen=True)
class _Contents:
    reader: Reader
    domain: Path
    profiles: dict[str, Path]
    strays: list[Path]
    sources: list[Path]  # Also the profiles that are not chosen, and the copies in other formats.


def read(folder: Path, parties: Sequence[str] | None) -> Scenario:
    contents = _contents(folder)
    for name in parties or ():
        if name not in contents.profiles:
            raise fault_in(folder, unknown("party", name, contents.profiles))
    chosen = contents.profiles if parties is None else {name: contents.profiles[name] for name in parties}
    notes = [f"{path.name}: neither a domain nor a profile, so it is not read" for path in contents.strays]
    try:
        seated = contents.reader.read(contents.domain, chosen, notes)
    except InputError as error:
        raise InputError(f"{error}{_way_round(contents) if parties is None else ''}") from None
    scenario = Scenario(folder.resolve().name, seated, notes)
    scenario.sources = tuple(path.resolve() for path in contents.sources)
    return scenario.only(parties)


def _contents(folder: Path) -> _Contents:
    try:
        files = [
            path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$"))
        ]
    except OSError as error:
        raise fault_in(folder, f"cannot read it: {error.strerror}") from None
    files.sort(key=_natural_order)
    orphans: list[Path] = []
    for module, suffixes in _READERS:
        if not (candidates := [path for path in files if path.suffix.lower() in suffixes]):
            continue
        reader: Reader = importlib.import_module(f"hyperpact.formats.{module}")
        found: dict[str | None, list[Path]] = defaultdict(list)
        for path in candidates:
            found[reader.role(path)].append(path)
        if domains := found["domain"] or found["both"][:1]:
            profiles = sorted(found["profile"] + found["both"], key=_natural_order)
            sources = [path for path in files if path in domains or path in profiles or _is_foreign(path)]
            return _Contents(reader, _only(domains), _named(folder, profiles), found[None], sources)
        orphans += candidates if found["profile"] else []
    if orphans:
        listed = ", ".join(path.name for path in list(dict.fromkeys(orphans))[:10])
        raise fault_in(folder, f"the domain file is missing or cut short: none of {listed} is a whole domain")
    if pickled := [path for path in files if path.suffix.lower() == ".pickle"]:
        raise fault_in(
            pickled[0], "a pickled file could run any code, so it is never loaded; use YAML or JSON"
        )
    problem = "no Genius, GeniusWeb or NegMAS scenario is directly inside, and no NegoLog profile"
    raise fault_in(folder, f"{problem}; name its folder, or a file")


def _is_foreign(path: Path) -> bool:
    """Whether the file may be another tool's. One that an earlier `convert` wrote may be replaced."""
    with suppress(InputError):
        return path.suffix.lower() in _SUFFIXES and not _OWN_OPENING.match(read_opening(path))
    return True


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    """profile2 comes before profile10."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if number % 2 else part for number, part in enumerate(parts)], path.name


def _only(domains: list[Path]) -> Path:
    for other in domains[1:]:
        if not filecmp.cmp(domains[0], other, shallow=False):
            raise fault_in(
                other.parent, f"{domains[0].name} and {other.name} are both domains; keep only one"
            )
    return domains[0]


def _named(folder: Path, paths: list[Path]) -> dict[str, Path]:
    profiles: dict[str, Path] = {}
    for path in paths:
        name = path.stem.encode(errors="replace").decode()  # A file's name need not be valid text.
        if (earlier := profiles.setdefault(name, path)) is not path:
            raise fault_in(folder, f"{earlier.name} and {path.name} would both be the party {name!r}")
    if not profiles:
        raise fault_in(folder, "there is a domain, but no profile")
    return profiles


def _way_round(contents: _Contents) -> str:
    if len(contents.profiles) > _MOST_PROFILES_SUGGESTED:
        return ". To leave a broken profile out, name the others with --parties."
    sound = [name for name in contents.profiles if _loads(contents, name)]
    if len(sound) in (0, len(contents.profiles)):
        return ""
    return f". To use the profiles that do load, give --parties {shlex.quote(','.join(sound))}"


def _loads(contents: _Contents, name: str) -> bool:
    try:
        contents.reader.read(contents.domain, {name: contents.profiles[name]}, [])
    except InputError:
        return False
    return True
