"""Scenario files: reading, writing and scoring. Each format's libraries are imported only when it is used."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from hyperpact.errors import InputError, at, nearest
from hyperpact.files import PathLike, check_not_source, check_writable, remember_inputs, replacing
from hyperpact.model.space import Contract, Space
from hyperpact.preferences.penalty_notes import warn_of_unclear_penalties
from hyperpact.preferences.scenario import Scenario
from hyperpact.process_state import collector_paused
from hyperpact.results.scenario import Evaluation

_SUFFIXES = (".yaml", ".yml", ".json", ".msgpack")
_EXAMPLES = Path(__file__).parents[1] / "formats" / "examples"


@collector_paused()
def load(path: PathLike, parties: Sequence[str] | None = None) -> Scenario:
    """Read a scenario file, or another tool's folder; perhaps only some parties, in order."""
    _check_names(parties)
    scenario = _read(Path(path), parties)
    scenario.sources = (Path(path).resolve(), *scenario.sources)
    remember_inputs(scenario.sources)
    return scenario


def _read(source: Path, parties: Sequence[str] | None) -> Scenario:
    if not os.path.exists(source):  # noqa: PTH110  Path.exists raises for a name that is too long.
        raise _missing(source)
    if source.is_dir():
        from hyperpact.formats import folders

        return folders.read(source, parties)
    if source.suffix.lower() == ".xml":
        raise InputError(f"{source}: a Genius scenario is a whole folder; give {source.resolve().parent}")
    if source.suffix.lower() != ".msgpack":
        from hyperpact.formats import native

        return native.read(source, parties)
    from hyperpact.formats import packed

    try:
        return packed.read(source, parties)
    except (InputError, OSError) as error:
        raise InputError(f"{source}: {getattr(error, 'strerror', error)}") from None


def save(scenario: Scenario, path: PathLike) -> None:
    """Write a .yaml, .json or .msgpack file, or, for a name with no extension, a Genius folder.

    It may replace the one file that the scenario was loaded from, but no file of a folder that it came from.
    """
    from hyperpact.formats import native_writer, packed
    from hyperpact.formats.genius import writer as genius_writer

    out = Path(path)
    if len(scenario.sources) > 1 or _is_folder(out):
        _check_sources(out, scenario.sources)
    check_destination(out)
    writer = (
        genius_writer if _is_folder(out) else packed if out.suffix.lower() == ".msgpack" else native_writer
    )
    try:
        writer.write(scenario, out)
    except InputError as error:
        raise InputError(f"{out} was not written: {error}") from None


def check_destination(out: Path) -> None:
    """Fail now, before the work, if `save` could not write there."""
    if _is_folder(out):
        return
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"{out}: the name must end in .yaml, .json or .msgpack; "
            "for Genius XML, which is several files, name a folder with no extension"
        )
    check_writable(out)


def convert(
    scenario: Scenario | PathLike, out: PathLike, *, parties: Sequence[str] | None = None
) -> Scenario:
    """Write the scenario in the format that `out` names, as `save` does, and return it."""
    loaded = as_scenario(scenario, parties)
    _check_sources(Path(out), loaded.sources)
    save(loaded, out)
    return loaded


def evaluate(
    scenario: Scenario | PathLike,
    contracts: Iterable[Mapping[str, object]] | PathLike,
    *,
    parties: Sequence[str] | None = None,
) -> Evaluation:
    """Each party's utility of each contract, given as a list or as a JSON or YAML file that holds one."""
    loaded = as_scenario(scenario, parties)
    if isinstance(contracts, str | os.PathLike):
        from hyperpact.formats.documents import opened

        with opened(Path(contracts)) as data:
            checked = _contracts(loaded.space, data)
    else:
        checked = _contracts(loaded.space, contracts)
    on_points = checked and not any(contract.between for contract in checked)
    batch = np.array([contract.positions for contract in checked], np.int32) if on_points else checked
    return Evaluation({name: party.utilities(batch).tolist() for name, party in loaded.parties.items()})


def examples(folder: PathLike = "scenarios") -> dict[Path, bool]:
    """Copy the example scenarios into a folder. A file that is already there stays, and maps to False."""
    written = {}
    for example in sorted(_EXAMPLES.glob("*.yaml")):
        path = Path(folder, example.name)
        written[path] = not os.path.lexists(path)
        if written[path]:
            with replacing(path) as draft:
                draft.write_bytes(example.read_bytes())
    return written


def as_scenario(scenario: Scenario | PathLike, parties: Sequence[str] | None) -> Scenario:
    _check_names(parties)
    loaded = scenario.only(parties) if isinstance(scenario, Scenario) else load(scenario, parties)
    warn_of_unclear_penalties(loaded.parties.values())
    return loaded


def _check_names(parties: Sequence[str] | None) -> None:
    if isinstance(parties, str):
        raise InputError(f"parties must be a list of names, such as {parties.split(',')}")


def _check_sources(out: Path, sources: Sequence[PathLike]) -> None:
    for file in (out, *(out.glob("*.xml") if _is_folder(out) else ())):
        check_not_source(file, sources)


def _is_folder(out: Path) -> bool:
    return not out.suffix or os.path.isdir(out)  # noqa: PTH112


def _missing(path: Path) -> InputError:
    problem = f"{path}: no such file or folder"
    if path.name in (example.name for example in _EXAMPLES.iterdir()):
        return InputError(f"{problem}; `hyperpact examples {path.parent}` writes the example of that name")
    with suppress(OSError, ValueError):
        # A shared extension does not make two names alike.
        names = {other.stem: other.name for other in sorted(path.parent.iterdir())}
        if (stem := nearest(path.stem, list(names))) is not None:
            return InputError(f"{problem}; the nearest is {names[stem]!r}")
    return InputError(problem)


def _contracts(space: Space, listed: Iterable[Mapping[str, object]]) -> list[Contract]:
    if isinstance(listed, Mapping | str) or not isinstance(listed, Iterable):
        raise InputError('expected a list of contracts, such as [{"issue": "value"}]')
    contracts = []
    for number, contract in enumerate(listed):
        with at(number):
            contracts.append(space.contract(contract))
    return contracts
