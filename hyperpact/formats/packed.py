"""`.msgpack` files: a scenario as flat arrays, which are mapped into memory and not copied.

See docs/reference/msgpack.md for the layout.
"""

import mmap
import struct
import weakref
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from hyperpact.errors import InputError, at, unknown
from hyperpact.files import PathLike, replacing
from hyperpact.formats.soundness import check_graph
from hyperpact.model.domains import Domain, Grid, Labels, Reals
from hyperpact.model.graph import Graph
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario

FORMAT = 1
# A smaller file is copied into memory, so that nothing done to it later can touch the scenario.
MAPPED_FROM_BYTES = 64_000_000

_COLUMNS = {
    "kind": "<i1",
    "height": "<f8",
    "first": "<i8",
    "issue": "<i4",
    "low": "<i4",
    "high": "<i4",
    "slope": "<f8",
    "holes": "<i8",
    "cells": "<f8",
}
_ALIGNMENT = 8
_CHECKSUM_BYTES = 4
_LONG_INTEGER = 0  # The extension type for the digits of a whole number that needs over 64 bits.

_Array = tuple[bytes, memoryview]  # Padding, then the numbers.


class _Version(msgspec.Struct):
    format: int


class _Domain(msgspec.Struct, forbid_unknown_fields=True):
    grid: tuple[Any, Any, Any] | None = None
    labels: tuple[Any, ...] | None = None
    reals: tuple[Any, ...] | None = None


class _Party(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    reservation: float
    discount: float
    min_value: float | None
    max_value: float | None
    cap: bool
    graph: dict[str, _Array]


class _Graphs(msgspec.Struct):
    parties: list[_Party]


class _Document(_Graphs, forbid_unknown_fields=True):
    format: int
    name: str
    issues: list[str]
    domains: list[_Domain]
    domain_of: _Array
    checksum: bytes


class Source(NamedTuple):
    """Where a mapped graph lies, so that another process can map it too."""

    path: Path
    checksum: bytes
    party_number: int

    def graph(self, sizes: NDArray[np.int32]) -> Graph | None:
        """The graph, or None if this machine does not have the very file that was read."""
        try:
            data = _contents(self.path)
        except OSError:
            return None
        if not _checksum(data[:-_CHECKSUM_BYTES]) == data[-_CHECKSUM_BYTES:] == self.checksum:
            return None
        return _graph(sizes, _decoded(data, _Graphs).parties[self.party_number].graph)


sources: weakref.WeakKeyDictionary[Graph, Source] = weakref.WeakKeyDictionary()


def read(path: PathLike, parties: Sequence[str] | None = None) -> Scenario:
    data = _contents(Path(path))
    if (version := _decoded(data, _Version).format) != FORMAT:
        raise InputError(f"this file has format {version}, and this Hyperpact reads format {FORMAT}")
    if _checksum(data[:-_CHECKSUM_BYTES]) != data[-_CHECKSUM_BYTES:]:
        raise InputError("the file is damaged: its checksum does not match")
    document = _decoded(data, _Document)
    with at("issues"):
        space = _space(document)
    numbers = {party.name: number for number, party in enumerate(document.parties)}
    if len(numbers) < len(document.parties):
        raise InputError("a party is named twice")
    seated = []
    for name in numbers if parties is None else parties:
        if name not in numbers:
            raise unknown("party", name, numbers)
        settings = msgspec.structs.asdict(document.parties[numbers[name]])
        with at("parties", name):
            graph = _graph(space.sizes, settings.pop("graph"))
            check_graph(space, graph)
            seated.append(Party(space=space, constraints=graph, **settings))
        if len(data) >= MAPPED_FROM_BYTES:
            sources[graph] = Source(Path(path).resolve(), document.checksum, numbers[name])
    return Scenario(document.name, seated)


def _contents(path: Path) -> memoryview:
    if path.stat().st_size < MAPPED_FROM_BYTES:
        return memoryview(path.read_bytes())
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _checksum(data: memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _decoded(data: memoryview, shape: type) -> Any:
    try:
        return msgspec.msgpack.decode(data, type=shape, ext_hook=lambda _, digits: int(bytes(digits)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is cut short, damaged or not a packed scenario ({error})") from None


def _numbers(stored: _Array, dtype: str, row: tuple[int, ...] = ()) -> NDArray:
    try:
        return np.require(np.frombuffer(stored[1], dtype), requirements="A").reshape(-1, *row)
    except ValueError:
        raise InputError("an array ends in the middle of an entry") from None


def _space(document: _Document) -> Space:
    domains = [_domain(stored) for stored in document.domains]
    domain_of = _numbers(document.domain_of, "<u4")
    if len(domain_of) != len(document.issues) or (domain_of >= len(domains)).any():
        raise InputError("each issue needs one of the domains")
    issues = dict(zip(document.issues, map(domains.__getitem__, domain_of.tolist()), strict=True))
    if len(issues) < len(document.issues):
        raise InputError("an issue is named twice")
    return Space(issues)


def _domain(stored: _Domain) -> Domain:
    match stored.grid, stored.labels, stored.reals:
        case tuple() as grid, None, None:
            return Grid(*grid)
        case None, tuple() as labels, None:
            return Labels(labels)
        case None, None, tuple() as reals:
            return Reals(reals)
    raise InputError("a domain has one of grid, labels and reals")


def _graph(sizes: NDArray[np.int32], stored: dict[str, _Array]) -> Graph:
    if stored.keys() != _COLUMNS.keys():
        raise InputError(f"a graph has the arrays {', '.join(_COLUMNS)}")
    columns: dict[str, Any] = {
        name: _numbers(stored[name], dtype, (2,) if name == "holes" else ())
        for name, dtype in _COLUMNS.items()
    }
    return Graph(sizes, **columns)


def write(scenario: Scenario, path: PathLike) -> None:
    space = scenario.space
    domains = {id(domain): domain for domain in space.domains}
    numbers = {key: number for number, key in enumerate(domains)}
    document = {
        "format": FORMAT,
        "name": scenario.name,
        "issues": space.names,
        "domains": tuple(map(_stored_domain, domains.values())),
        "domain_of": np.array([numbers[id(domain)] for domain in space.domains], "<u4"),
        "parties": [_stored_party(party) for party in scenario.parties.values()],
        "checksum": bytes(_CHECKSUM_BYTES),
    }
    with replacing(path) as draft, draft.open("wb") as file:
        checksum, last = 0, memoryview(b"")
        for piece in _pieces(document, file):
            checksum, last = zlib.crc32(last, checksum), memoryview(piece)
            file.write(piece)
        file.seek(-_CHECKSUM_BYTES, 1)
        file.write(zlib.crc32(last[:-_CHECKSUM_BYTES], checksum).to_bytes(_CHECKSUM_BYTES))


def _stored_domain(domain: Domain) -> dict[str, list[Any]]:
    if isinstance(domain, Grid):
        return {"grid": [*map(_plain, (domain.min, domain.max, domain.step))]}
    return {"labels" if isinstance(domain, Labels) else "reals": [*map(_plain, domain)]}


def _plain(value: Any) -> Any:
    if isinstance(value, int) and value.bit_length() > 63:
        return msgspec.msgpack.Ext(_LONG_INTEGER, str(value).encode())
    return value.item() if isinstance(value, np.generic) else value


def _stored_party(party: Party) -> dict[str, Any]:
    if party.graph.customs:
        kind = type(party.graph.customs[0].constraint).__name__
        raise InputError(f"party {party.name!r}: a file cannot hold {kind}, which is Python code")
    low, high = party.ends_to_store()
    return {
        "name": party.name,
        "reservation": party.reservation,
        "discount": party.discount,
        "min_value": low,
        "max_value": high,
        "cap": bool(party.cap),
        "graph": {
            name: np.ascontiguousarray(getattr(party.graph, name), dtype) for name, dtype in _COLUMNS.items()
        },
    }


def _pieces(value: Any, file: BinaryIO) -> Iterator[Any]:
    """The msgpack form of `value`, to be written to `file` piece by piece. No library aligns arrays."""
    if isinstance(value, dict):
        yield struct.pack(">BH", 0xDE, len(value))
        for key, entry in value.items():
            yield msgspec.msgpack.encode(key)
            yield from _pieces(entry, file)
    elif isinstance(value, list):
        yield struct.pack(">BI", 0xDD, len(value))
        for entry in value:
            yield from _pieces(entry, file)
    elif isinstance(value, np.ndarray):
        # The headers of the pair, the padding and the numbers take 8 bytes.
        padding = -file.tell() % _ALIGNMENT
        yield struct.pack(f">BBB{padding}xBI", 0x92, 0xC4, padding, 0xC6, value.nbytes)
        yield value.reshape(-1).view(np.uint8)
    else:
        yield msgspec.msgpack.encode(value)
