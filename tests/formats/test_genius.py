import json

import pytest

import hyperpact as hp

CONTRACT = {"drink": "Tea & cake", "cups": 3, "price": 12.345, "days": 9}


def test_additive_profile(sample):
    guest = sample("genius").load().parties["guest"]
    assert guest.utility(CONTRACT) == pytest.approx(0.4 / 4 + 0.3 * 0.5 + 0.2 * (2.4 - 0.13 * 12.345) + 0.1)
    # Both evaluators are clipped, the real one between two of the evenly spaced points.
    assert guest.utility({"drink": "café €2", "cups": 6, "price": 10.7, "days": 0}) == pytest.approx(1)
    assert (guest.reservation, guest.discount) == (0.25, 0.5)


def test_nonlinear_profile_with_weights_nesting_and_a_cap(sample):
    host = sample("genius").load().parties["host"]
    values = [host.value(CONTRACT | change) for change in ({}, {"cups": 5}, {"days": 1})]
    assert values == [40 + 30 + 36, 30 + 36, 36]
    assert (host.utility(CONTRACT), host.utility(CONTRACT | {"days": 1})) == (1, 0.36)


@pytest.mark.parametrize(
    ("corners", "scores"),
    [
        ((11, 17, 13), [0, 0.5, 1, 0.5, 0]),
        ((13, 17, 13), [0, 0, 1, 0.5, 0]),
        ((11, 13, 13), [0, 0.5, 0, 0, 0]),
    ],
)
def test_triangular_evaluator(sample, corners, scores):
    triangle = 'triangular" parameter0="{}" parameter1="{}" parameter2="{}"'.format(*corners)
    folder = sample("genius").edit("guest.xml", 'linear" parameter0="2.4" parameter1="-0.13"', triangle)
    guest = folder.load().parties["guest"]
    utilities = [guest.utility(CONTRACT | {"price": price}) for price in (10.5, 12, 13, 15, 17)]
    assert utilities == pytest.approx([0.35 + 0.2 * score for score in scores])


@pytest.mark.parametrize("written", ["2", "0.0", "s"])
def test_a_bad_discount_becomes_1_with_a_note(sample, written):
    scenario = sample("genius").edit("guest.xml", 'factor value="0.5"', f'factor value="{written}"').load()
    assert scenario.parties["guest"].discount == 1
    assert f"guest.xml, line 9: the discount '{written}'" in scenario.notes[0]


def test_settings_inside_the_objective_count_only_in_additive_profiles(sample):
    folder = sample("genius")
    for name in ("guest.xml", "host.xml"):
        folder.edit(name, "</objective>", '<reservation value="0.7"/></objective>')
    assert [party.reservation for party in folder.load().parties.values()] == [0.7, 0]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("guest", 'evaluation="1"', 'evaluation="null"', "line 2: the value 'Tea & cake' of 'drink' has no"),
        ("guest", "Tea & cake", "Tea and cake", "the nearest is 'Tea & cake'"),
        ("guest", '<weight index="2" value="0.3"/>', "", "no <weight> with index 2"),
        ("guest", 'value="0.4"', 'value="0,4"', "line 7: <weight>: value must be a number, not '0,4'"),
        ("guest", 'type="real"', 'type="price"', "not 'price'"),
        ("guest", "<utility_space>", '<utility_space type="constraint">', "'constraint' are not supported"),
        ("host", "<utility_space", "<utility_spaec", "bad XML"),
        ("guest", "</issue>", "", "mismatched tag"),
        ("host", '"sum" weight="3"', '"max"', "line 9: a <ufun> with aggregation 'max' is not supported"),
        ("host", 'INCLUDES index="2"', 'INCLUDES index="1"', "'drink' is discrete"),
        ("host", 'INCLUDES index="2"', 'INCLUDES index="22"', "unknown issue index 22"),
        ("host", "<INCLUDES", "<includes", "not <includes>"),
        ("host", ' type="NonLinear"', "", 'needs type="nonlinear"'),
    ],
)
def test_a_broken_profile_is_named_and_does_not_block_the_other(sample, name, old, new, words):
    folder, other = sample("genius").edit(f"{name}.xml", old, new), {"guest": "host", "host": "guest"}[name]
    error = folder.error()
    assert f"{name}.xml, line " in error
    assert words in error
    assert error.endswith(f"--parties {other}")
    assert list(folder.load([other]).parties) == [other]


def test_the_last_of_a_repeated_attribute_counts(sample):
    folder = sample("genius").edit("guest.xml", 'evaluation="1"', "evaluation=\"1\"\nevaluation = '2'")
    scenario = folder.load()
    before = 0.3 * 0.5 + 0.2 * (2.4 - 0.13 * 12.345) + 0.1
    assert scenario.parties["guest"].utility(CONTRACT) == pytest.approx(0.4 * 2 / 4 + before)
    assert "guest.xml, line 3: <item> repeats evaluation" in scenario.notes[0]


def test_no_entity_is_expanded(sample, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><negotiation_template>&e;'
    assert "not allowed" in sample("genius").edit("domain.xml", "<negotiation_template>", doctype).error()


def test_standard_escapes_are_read_and_other_ampersands_stay(sample):
    folder = sample("genius").edit("domain.xml", "Tea & cake", "Tea &amp; cake")
    assert "R&copy; <&x" in folder.edit("domain.xml", '"drink"', '"R&copy; <&x"').load().space


def test_every_profile_of_the_corpus_gives_what_genius_gave(corpus):
    compared = 0
    for row in map(json.loads, (corpus / "reference/genius-utilities.jsonl").read_text("utf-8").splitlines()):
        profiles = {name.removesuffix(".xml"): given for name, given in row.get("profiles", {}).items()}
        sound = [
            name
            for name, given in profiles.items()
            if given.get("type", "CONSTRAINT") != "CONSTRAINT" and "error" not in given
        ]
        for name in profiles.keys() - sound:
            with pytest.raises(hp.InputError, match=name):
                hp.load(corpus / row["scenario"], [name])
        if not sound:
            continue
        scenario = hp.load(corpus / row["scenario"], sound)
        # Genius read the euro sign of Windows-1252 as UTF-8.
        bids = json.loads(json.dumps(row["bids"]).replace("\\ufffd", "€"))
        contracts = [dict(zip((issue["name"] for issue in row["issues"]), bid, strict=True)) for bid in bids]
        for name, utilities in hp.evaluate(scenario, contracts).utilities.items():
            party, given = scenario.parties[name], profiles[name]
            assert utilities == pytest.approx(given["utilities"], abs=1e-9), (row["scenario"], name)
            assert (party.discount, party.reservation) == (given["discount"], given["reservation"])
            compared += 1
    assert compared > 500
