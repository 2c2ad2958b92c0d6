import base64
import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from bs4 import BeautifulSoup

import hyperpact as hp
from hyperpact.analysis.games import empirical_game
from hyperpact.analysis.scores import Draws
from hyperpact.report.games import game_plots

NAMES = ["_a $x^2$ <b>", "東京\x01 & $\\frac$", "long " * 200]
SHOWN = "_a $x^2$ <b>"


class Failing(hp.Strategy):
    def act(self, view):
        raise ValueError("<script>alert(1)</script>")


def scenario_of(count, reservation=0.1):
    names = NAMES + [f"p{number}" for number in range(count)]
    space = hp.Space({name: range(10) for name in NAMES})
    graphs = (party.graph for party in hp.generate(3, 12, 2, party_count=count).parties.values())
    parties = [
        hp.Party(name, space, graph, reservation=reservation)
        for name, graph in zip(names, graphs, strict=False)
    ]
    return hp.Scenario(SHOWN, parties)


def tournament():
    strategies = dict(zip(NAMES, ["boulware", "linear", Failing], strict=True))
    return hp.tournament(scenario_of(2), strategies, sessions=90, rounds=5, ray=None)


def read(result, folder):
    """The page, and the texts in its plots."""
    result.save_report(file := folder / "new" / "page.html")
    page = BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")
    plots = [base64.b64decode(image["src"].partition("base64,")[2]) for image in page.find_all("img")]
    return page, [" ".join(ElementTree.fromstring(svg).itertext()) for svg in plots]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("make", "plots"),
    [
        (lambda: hp.solve(scenario_of(1).party(SHOWN), top=3), 3),
        (lambda: hp.frontier(scenario_of(3)), 2),
        (lambda: hp.negotiate(scenario_of(2), {SHOWN: "spgp"}, strategy="linear", rounds=20), 4),
        (lambda: hp.mediate(scenario_of(3)), 3),
        (tournament, 4),
    ],
    ids=["solve", "frontier", "negotiate", "mediate", "tournament"],
)
def test_a_page_stands_alone_and_names_stay_text(make, plots, tmp_path):
    page, texts = read(make(), tmp_path)
    assert page.h1.text == SHOWN
    assert not page.select("script, link, a, td *, h1 *, pre *")
    assert len(texts) == plots
    assert sum(SHOWN in text for text in texts) >= plots - 1
    assert not any("long " * 20 in text for text in texts)


def test_figures_hold_the_numbers_of_the_result():
    result = hp.frontier(scenario_of(2, reservation=0.25))
    figures = result.figures()
    lines = {line.get_label(): line.get_xydata().tolist() for line in figures["front"].axes[0].lines}
    assert lines["Pareto front"] == [list(point.utilities.values()) for point in result.points]
    assert lines["Nash"] == [list(result.nash.utilities.values())]
    gains = [bar.get_width() for bar in figures["gains"].axes[0].containers[0]]
    assert gains == pytest.approx([utility - 0.25 for utility in result.nash.utilities.values()])


def test_offers_are_drawn_at_their_times_and_utilities():
    scenario = hp.generate(3, 12, 2, party_count=2)
    result = hp.negotiate(scenario, strategy="linear", rounds=10)
    figure = result.figures()["offers"]
    offers = [step for step in result.trace if step.kind == "offer" and step.party == "p1"]
    expected = [[step.time, scenario.party("p2").utility(step.contract)] for step in offers]
    assert figure.axes[1].lines[0].get_xydata().tolist() == expected
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert pdf.getvalue().startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: hp.frontier(scenario_of(30, reservation=0.99)), "No contract meets every reservation value"),
        (lambda: hp.mediate(scenario_of(30, reservation=0.99), rounds=3), "No agreement in"),
        (lambda: hp.negotiate(scenario_of(8), strategy=Failing), "<script>alert(1)</script>"),
        (lambda: hp.solve(hp.Party("idle", hp.Space({"a": [1]}), [])), "Proved"),
        (lambda: hp.solve(hp.generate(500, 2000, 4).party("p1"), seconds=0.01), "of the 2,000 constraints"),
    ],
)
def test_a_page_says_what_happened(make, words, tmp_path):
    assert words in read(make(), tmp_path)[0].text


class Yielding(hp.Strategy):
    def act(self, view):
        return hp.Accept() if view.offer else hp.Offer(view.party.queries.best())


@pytest.mark.parametrize(
    ("job", "plots"),
    [
        (hp.frontier, ["front"]),
        (lambda s: hp.negotiate(s, {"a": Yielding}, strategy="linear"), ["offers", "path", "gains"]),
        (lambda s: hp.mediate(s, mediator="anneal"), ["front", "welfare"]),
        (lambda s: hp.tournament(s, ["linear", Yielding], sessions=24, rounds=9, ray=None), ["ranking"]),
    ],
)
def test_a_never_does_not_flatten_the_plots(job, plots):
    space = hp.Space({"price": range(11)})
    buyer = [hp.Plane(10, {"price": -1}), hp.Cube(-1e8, {"price": {"min": 7}})]
    parties = hp.Party("a", space, buyer), hp.Party("b", space, [hp.Plane(0, {"price": 1})])
    figures = job(hp.Scenario("s", parties)).figures()
    for name in plots:
        axes = figures[name].axes[0]
        low = axes.get_ylim()[0] if name in ("offers", "welfare") else axes.get_xlim()[0]
        assert -3 < low < -0.1


def test_a_cycle_of_deviations_is_drawn_in_full():
    opponents = np.arange(60) % 3
    wins = np.array([[0.5, 0.0, 1.0], [1.0, 0.5, 0.0], [0.0, 1.0, 0.5]])
    payoffs = wins.T[opponents] + np.random.default_rng(0).normal(0, 0.01, (60, 3))
    draws = Draws(
        ["rock", "paper", "scissors"], 0 * opponents, opponents[:, None], {"payoff": payoffs}, payoffs < -1
    )
    figure = game_plots(empirical_game(draws))[0].figure()
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert sorted(texts) == [""] * 6 + ["A A", "A B", "A C", "B B", "B C", "C C"]  # An arrow has no text.
    assert "In a cycle" in [text.get_text() for text in figure.legends[0].texts]


def test_a_notebook_gets_a_fragment():
    fragment = BeautifulSoup(hp.frontier(scenario_of(2))._repr_html_(), "html.parser")
    assert [tag.name for tag in fragment.find_all(recursive=False)] == ["style", "div"]


def test_matplotlib_is_imported_only_for_plots():
    script = "import sys, hyperpact as hp; hp.Frontier, hp.Solution; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
