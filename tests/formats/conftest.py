"""Small scenarios in every format, written for these tests."""

import json
from pathlib import Path

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.model.domains import Reals

OWN = """\
format: 1
name: café lease
issues:
  rent: {min: 0, max: 9}
  term: [1 year, 3 years, 5 years]
  parking: [yes, NO]
parties:
  tenant:
    reservation: 0.3
    discount: 0.9
    max_value: 150
    constraints:
      - {kind: cube, value: 40, when: {rent: {min: 0, max: 4}, term: [3 years, 5 years]}}
      - {kind: cube, value: -25, when: {term: 5 years, parking: NO}}
      - {kind: cube, value: 10, unless: {rent: {min: 8, max: 9}}}
      - {kind: plane, value: 20, slopes: {rent: -0.5}, when: {rent: {min: 2, max: 7}}}
      - {kind: bell, value: 60, when: {rent: {min: 1, max: 5}}}
      - {kind: table, issue: term, values: {1 year: 0, 3 years: 20, 5 years: 12}}
  café:
    constraints:
      - {kind: table, issues: [term, parking], values: {1 year: {yes: 1e3}, 3 years: [5, 7]}}
"""

GENIUS_DOMAIN = """\
<negotiation_template><utility_space><objective index="0" name="root">
<issue index="1" name="drink" type="discrete"><item value="Tea & cake"/><item value="café €2"/></issue>
<issue index="2" name="cups" type="integer" lowerbound="2" upperbound="6"/>
<issue index="3" name="price" type="real"><range lowerbound="10" upperbound="20"/></issue>
<issue index="4" name="days" type="integer" lowerbound="0" upperbound="9"/>
</objective></utility_space></negotiation_template>
"""
GENIUS_ADDITIVE = """\
<utility_space><objective index="0" name="root">
<issue index="1" name="drink" type="discrete">
<item value="Tea & cake" evaluation="1"/><item value="café €2"evaluation="4"/></issue>
<issue index="2" type="integer" lowerbound="2" upperbound="6"><evaluator slope="0.5" offset="0"/></issue>
<issue index="3" type="real"><evaluator ftype="linear" parameter0="2.4" parameter1="-0.13"/></issue>
<issue index="4" type="integer" lowerbound="0" upperbound="9"><evaluator slope="0" offset="1"/></issue>
<weight index="1" value="0.4"/><weight index="2" value="0.3"/>
<weight index="3" value="0.2"/><weight index="4" value="0.1"/>
</objective><discount_factor value="0.5"/><reservation value="0.25"/></utility_space>
"""
GENIUS_NONLINEAR = """
<!-- before the declaration -- as Genius allows -->
<?xml version="1.0" encoding="utf-8" ?>
<utility_space type="NonLinear"><objective index="0" name="root">
<utility maxutility="100"><ufun aggregation="sum" weight="1">
<hyperRectangle utility="40"><INCLUDES index="2" min="3" max="4"/><INCLUDES index="4" min="5" max="12"/>
</hyperRectangle>
<hyperRectangle utility="15" weight="2"><EXCLUDES index="4" min="0" max="1"/></hyperRectangle>
<ufun aggregation="sum" weight="3"><hyperRectangle utility="12"/></ufun>
</ufun></utility></objective></utility_space>
"""

WEB_DOMAIN = {
    "name": "job",
    "issuesValues": {
        "car": {"values": ["oui é", "no"]},
        "salary": {"range": {"low": 1000, "high": 3100, "step": 500}},
    },
}
WEB_LINE = {"lowValue": 1500, "lowUtility": 0.2, "highValue": 3500, "highUtility": 1}
WEB_PROFILE = {
    "LinearAdditiveUtilitySpace": {
        "issueUtilities": {
            "car": {"DiscreteValueSetUtilities": {"valueUtilities": {"oui é": 0.8, "no": 0.1}}},
            "salary": {"NumberValueSetUtilities": WEB_LINE},
        },
        "issueWeights": {"car": 0.25, "salary": 0.75},
        "domain": WEB_DOMAIN,
        "reservationBid": {"issuevalues": {"car": "oui é"}},
    }
}

NEGMAS_DOMAIN = """\
issues:
- {name: colour, type: CategoricalIssue, values: [rosé, '10']}
- {name: size, type: ContiguousIssue, values: [1, 4]}
name: shop
type: DiscreteCartesianOutcomeSpace
"""
NEGMAS_PROFILE = """\
discount: 0.5
reserved_value: -.inf
type: ExpDiscountedUFun
ufun:
  reserved_value: 0.2
  type: LinearAdditiveUtilityFunction
  values:
  - {mapping: {rosé: 1.0, '10': 0.5}, type: TableFun}
  - {bias: -0.25, slope: 0.25, type: AffineFun}
  weights: [0.6, 0.4]
"""

NEGOLOG_PROFILE = {
    "reservationValue": 0.2,
    "issueWeights": {"wine": 0.75, "cups": 0.25},
    "issues": {"wine": {"rosé": 1.0, "red": 0.4}, "cups": {"1": 0.2, "2": 1.0}},
}

FILES = {
    "yaml": {"deal.yaml": OWN},
    "genius": {"domain.xml": GENIUS_DOMAIN, "guest.xml": GENIUS_ADDITIVE, "host.xml": GENIUS_NONLINEAR},
    "geniusweb": {
        name: json.dumps(data, indent=1, ensure_ascii=False)
        for name, data in {
            "job.json": WEB_DOMAIN,
            "worker.json": WEB_PROFILE,
            "boss.json": WEB_PROFILE,
        }.items()
    },
    "negmas": {"shop.yml": NEGMAS_DOMAIN, "buyer.yml": NEGMAS_PROFILE, "seller.yml": NEGMAS_PROFILE},
    "negolog": dict.fromkeys(
        ["profileA.json", "profileB.json"], json.dumps(NEGOLOG_PROFILE, indent=1, ensure_ascii=False)
    ),
}


class Sample:
    """A scenario on disk that a test may edit."""

    def __init__(self, kind, folder):
        folder.mkdir()
        for name, text in FILES["yaml" if kind == "json" else kind].items():
            Path(folder, name).write_text(text, encoding="utf-8")
        self.kind, self.folder = kind, folder
        if kind == "json":
            hp.convert(folder / "deal.yaml", folder / "deal.json")
            (folder / "deal.yaml").unlink()

    @property
    def files(self):
        return sorted(self.folder.iterdir())

    @property
    def path(self):
        return self.files[0] if self.kind in ("yaml", "json") else self.folder

    def load(self, parties=None):
        return hp.load(self.path, parties)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1), encoding="utf-8")
        return self

    def error(self):
        with pytest.raises(hp.InputError) as raised:
            self.load()
        return str(raised.value)


@pytest.fixture
def sample(tmp_path):
    return lambda kind: Sample(kind, tmp_path / f"mes scénarios {kind}")


@pytest.fixture(params=["yaml", "json", "genius", "geniusweb", "negmas", "negolog"])
def any_sample(request, sample):
    return sample(request.param)


@pytest.fixture
def assert_same():
    """Holds two scenarios to the same parties, settings and utilities of random contracts."""

    def compare(expected, actual):
        rng = np.random.default_rng(0)

        def draw(domain):
            if isinstance(domain, Reals):
                return rng.uniform(domain[0], domain[len(domain) - 1])
            return domain[rng.integers(len(domain))]

        contracts = [{name: draw(domain) for name, domain in expected.space.items()} for _ in range(25)]
        wanted, got = (hp.evaluate(scenario, contracts).utilities for scenario in (expected, actual))
        assert got.keys() == wanted.keys()
        for name, party in expected.parties.items():
            assert got[name] == pytest.approx(wanted[name], abs=1e-9)
            assert (actual.parties[name].reservation, actual.parties[name].discount) == (
                party.reservation,
                party.discount,
            )

    return compare
