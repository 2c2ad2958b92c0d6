import json
from pathlib import Path

import pytest

import hyperpact as hp
from hyperpact.formats.schema import json_schema
from hyperpact.formats.yaml_data import parse_yaml

ROOT = Path(__file__).parents[2]


def test_each_kind_pays_what_the_manual_says(sample):
    tenant, cafe = sample("yaml").load().parties.values()
    bell = 60 * (1 - 2 * 0.4**2)
    assert tenant.value({"rent": 4, "term": "3 years", "parking": "yes"}) == pytest.approx(88 + bell)
    assert tenant.value({"rent": 9, "term": "5 years", "parking": "NO"}) == -13
    assert tenant.utility({"rent": 9, "term": "5 years", "parking": "NO"}) == 0
    assert (tenant.reservation, tenant.discount, tenant.scale.max_value) == (0.3, 0.9, 150)
    cells = [("1 year", "yes"), ("1 year", "NO"), ("3 years", "NO")]
    assert [cafe.value({"rent": 0, "term": term, "parking": parking}) for term, parking in cells] == [
        1000,
        0,
        7,
    ]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (
            "[yes, NO, on, 1e3, 010, 0x1f, 1_000, 10:30, 2024-01-02]",
            ["yes", "NO", "on", 1e3, 10, 31, "1_000", "10:30", "2024-01-02"],
        ),
        ("['1', !!str 2, True, ~, -.5]", ["1", "2", True, None, -0.5]),
        ("{1: a, true: b}", {"1": "a", "true": "b"}),
        (
            "%YAML 1.2\n---\na: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}\n...\n",
            {"a": {"p": 1, "q": 2}, "b": {"p": 1, "q": 3}},
        ),
    ],
)
def test_yaml_is_version_1_2(text, data):
    assert parse_yaml(text) == data


def test_keys_of_tables_may_be_numbers_or_text(tmp_path):
    (path := tmp_path / "keys.yaml").write_text("""
format: 1
issues: {1: [0.50, '007', true], b: {min: 0, max: 1, step: 0.1}, c: {real: [0, 10]}}
parties:
  a:
    constraints:
      - {kind: table, issue: 1, values: {0.50: 1, '007': 2, true: 3}}
      - {kind: table, issue: b, values: {0.3: 10}}
      - {kind: table, issue: c, values: [0, 100]}
""")
    party = hp.load(path).parties["a"]
    assert [party.value({"1": x, "b": 0.1 + 0.2, "c": 2.5}) for x in (0.5, "007", True)] == [36, 37, 38]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("reservation:", "reservaton:", 9, "unknown key 'reservaton'; the nearest is 'reservation'"),
        ("parties:", "partys:", 7, "the nearest is 'parties'"),
        ("discount: 0.9", "reservation: 0.9", 10, "the key 'reservation' is repeated"),
        ("discount: 0.9", "discount: 1.5", 10, "parties.tenant.discount"),
        ("max_value: 150", "max_value: -150", 8, "must be above min_value"),
        ("0.3", "0,3", 9, "expected a number, not '0,3'"),
        ("{term: 5 years", "{trem: 5 years", 14, "unknown issue 'trem'; the nearest is 'term'"),
        ("{term: 5 years", "{term: 5 yeras", 14, "the nearest is '5 years'"),
        ("3 years: 20", "3 year: 20", 18, "the nearest is '3 years'"),
        ("issue: term", "issue: tern", 18, "the nearest is 'term'"),
        ("min: 8, max: 9", "min: 9, max: 8", 15, "the interval is empty"),
        ("min: 8, max: 9", "min: 8, mx: 9", 15, "the nearest is 'max'"),
        ("min: 0, max: 9", "min: 9, max: 0", 4, "the interval is empty"),
        ("value: 60", "value: .nan", 17, "finite"),
        ("value: 60", "value: 1e999", 17, "finite"),
        ("value: 60, ", "", 17, "the key 'value' is missing"),
        ("kind: bell", "kind: bel", 17, "the nearest is 'bell'"),
        ("60, when", "60, unless", 17, "unknown key 'unless'"),
        ("[5, 7]", "[5]", 21, "the list needs 2 entries"),
        ("[yes, NO]", "[yes, yes]", 6, "listed twice"),
        ("format: 1", "format: 2", 1, "reads format 1, not 2"),
        ("café lease", "!!python/object/apply:os.getcwd []", 2, "is not allowed"),
        ("café lease", "&a [*a]", 2, "no finished anchor"),
        ("  café:", "---\n  café:", 20, "a second document"),
        ("    discount", "\tdiscount", 10, "tab"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(sample, old, new, line, words):
    error = sample("yaml").edit("deal.yaml", old, new).error()
    assert f"deal.yaml, line {line}: " in error
    assert words in error


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"discount": 0.9', '"reservation": 1', "line 8: the key 'reservation' is repeated"),
        ('"discount"', '"discont"', "line 8: parties.tenant.discont: unknown key"),
        ('"value": 60', '"value": NaN', "line 13: parties.tenant.constraints[4]: value must be a finite"),
        ('"value": 60', '"value": ' + "9" * 5000, "too many digits"),
        ("café lease", r"\ud800", "half of a character"),
    ],
)
def test_errors_in_json(sample, old, new, words):
    assert words in sample("json").edit("deal.json", old, new).error()


def test_parties_come_in_the_order_asked_for(sample):
    deal = sample("yaml")
    assert list(deal.load(["café", "tenant"]).parties) == ["café", "tenant"]
    with pytest.raises(hp.InputError, match="the nearest is 'tenant'"):
        deal.load(["tenat"])
    with pytest.raises(hp.InputError, match="named twice"):
        deal.load(["tenant", "tenant"])


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs/reference/scenario.schema.json").read_text())
    assert published == json_schema(), "run: hyperpact schema > docs/reference/scenario.schema.json"


@pytest.mark.parametrize("path", sorted((ROOT / "scenarios").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_schema_accepts_our_files_and_refuses_a_typo(path):
    validator = pytest.importorskip("jsonschema").Draft202012Validator(json_schema())
    text = path.read_text(encoding="utf-8")
    validator.validate(parse_yaml(text))
    assert not validator.is_valid(parse_yaml(text.replace("when:", "wen:", 1)))
