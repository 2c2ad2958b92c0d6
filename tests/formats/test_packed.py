import itertools
import zlib

import msgpack
import numpy as np
import pytest

from hyperpact.errors import InputError
from hyperpact.formats import packed
from hyperpact.model.constraints import Bell, Constraint, Cube, Plane, Table
from hyperpact.model.domains import Reals
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario
from hyperpact.search.kernels.scoring import all_values

COLUMNS = packed._COLUMNS


@pytest.fixture
def scenario():
    space = Space(
        {
            "rent": {"min": 0.5, "max": 2.5, "step": 0.5},
            "years": range(4),
            "café": ["yes", "3", 2.5, 10**30],
            "share": Reals((0.0, 0.25, 1.0)),
        }
    )
    constraints = [
        Cube(4, {"rent": {"max": 1.5}, "café": ["yes", 2.5]}),
        Cube(-3, unless={"years": [0, 3], "rent": 1}),
        Cube(7),
        Plane(2, {"rent": -0.5}, {"years": {"min": 1}}),
        Bell(6, {"rent": {"min": 1, "max": 2}, "years": {"max": 2}}),
        Table("share", {0.25: 3}),
        Table(["years", "café"], np.arange(16.0).reshape(4, 4)),
    ]
    tenant = Party("tenant", space, constraints, reservation=0.3, discount=0.9, max_value=30, cap=True)
    return Scenario("lease", [tenant, Party("idle", space, [])])


@pytest.fixture
def file(scenario, tmp_path):
    packed.write(scenario, tmp_path / "lease.msgpack")
    return tmp_path / "lease.msgpack"


def sealed(data):
    return data[:-4] + zlib.crc32(data[:-4]).to_bytes(4)


def everything(party):
    values = all_values(party.layout, party.space.contract_count).tolist()
    return list(party.space.items()), values, party.reservation, party.discount, party.scale[:2], party.cap


@pytest.mark.parametrize("mapped_from", [1, 10**9])
def test_a_scenario_comes_back_whole(scenario, file, mapped_from, monkeypatch):
    monkeypatch.setattr(packed, "MAPPED_FROM_BYTES", mapped_from)
    loaded = packed.read(file)
    assert (loaded.name, list(loaded.parties)) == ("lease", ["tenant", "idle"])
    for name, party in scenario.parties.items():
        assert everything(loaded.parties[name]) == everything(party)
    assert list(packed.read(file, ["idle"]).parties) == ["idle"]
    with pytest.raises(InputError, match="nearest is 'tenant'"):
        packed.read(file, ["tenent"])


def test_any_msgpack_library_can_read_and_rewrite_it(scenario, file):
    document = msgpack.unpackb(file.read_bytes())
    assert document["format"] == 1
    file.write_bytes(sealed(msgpack.packb(document)))
    assert everything(packed.read(file).party("tenant")) == everything(scenario.party("tenant"))
    file.write_bytes(sealed(msgpack.packb(document | {"format": 2})))
    with pytest.raises(InputError, match="format 2"):
        packed.read(file)


def test_another_process_maps_only_the_very_same_file(scenario, file, monkeypatch):
    monkeypatch.setattr(packed, "MAPPED_FROM_BYTES", 1)
    graph = packed.read(file).party("tenant").graph
    assert not any(getattr(graph, name).flags.owndata for name in COLUMNS)
    source = packed.sources[graph]
    assert source.graph(graph.sizes).height.tolist() == graph.height.tolist()
    packed.write(scenario.only(["idle"]), file)
    assert source.graph(graph.sizes) is None
    assert graph.height.tolist() == scenario.party("tenant").graph.height.tolist()
    file.unlink()
    assert source.graph(graph.sizes) is None


def test_every_cut_and_every_changed_byte_is_refused(file):
    data = file.read_bytes()
    for at in range(len(data)):
        for damaged in data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]:
            file.write_bytes(damaged)
            with pytest.raises(InputError):
                packed.read(file)


def test_forged_arrays_are_refused_or_mean_what_their_constraints_say(file):
    original, accepted = file.read_bytes(), 0
    for name, dtype in COLUMNS.items():
        column = np.frombuffer(msgpack.unpackb(original)["parties"][0]["graph"][name][1], dtype)
        odd = [np.nan, np.inf, 1e300, 0, -2] if "f" in dtype else [-1, 0, 1, 2, 3, 4, 5, np.iinfo(dtype).max]
        forgeries = [column[:-1], np.tile(column, 2)]
        for at, number in itertools.product(range(len(column)), odd):
            forgeries.append(column.copy())
            forgeries[-1][at] = number
        for forged in forgeries:
            document = msgpack.unpackb(original)
            document["parties"][0]["graph"][name][1] = forged.tobytes()
            file.write_bytes(sealed(msgpack.packb(document)))
            try:
                party = packed.read(file).party("tenant")
            except InputError:
                continue
            accepted += 1
            described = Party("tenant", party.space, party.constraints)
            count = party.space.contract_count
            assert all_values(party.layout, count) == pytest.approx(all_values(described.layout, count))
    assert accepted > 50


def test_forged_bytes_raise_nothing_but_input_errors(file):
    data, rng, refused = file.read_bytes(), np.random.default_rng(0), 0
    for _ in range(2000):
        forged = bytearray(data)
        forged[rng.integers(len(data))] = rng.integers(256)
        file.write_bytes(sealed(bytes(forged)))
        try:
            packed.read(file)
        except InputError:
            refused += 1
    assert refused > 1000


def test_python_code_is_refused_and_the_old_file_stays(scenario, file):
    class Own(Constraint):
        scope = ("rent", "years")

        def value(self, rent, years):
            return 0

        def message(self, incoming):
            return [scores * 0 for scores in incoming]

    before = file.read_bytes()
    with pytest.raises(InputError, match="Own"):
        packed.write(Scenario("own", [Party("p", scenario.space, [Own()])]), file)
    assert file.read_bytes() == before
