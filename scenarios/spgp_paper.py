"""The experiment of the SPGP paper: a three-party tournament on four Genius domains, then again with `pact`.

    python scenarios/spgp_paper.py GENIUS_FOLDER --out spgp-results

GENIUS_FOLDER is any folder that has the four domains' folders somewhere below it, such as Genius's own.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import hyperpact as hp
from hyperpact.report.games import game_plots

DOMAINS = {  # Each one's folder, and its nine ordinary profiles.
    "Car purchase": ("group11-car_purchase", "car_purchase_util{}"),
    "Tram": ("group6-tram", "Tram_Profile{}"),
    "University": ("group1-university", "University_util{}"),
    "Party": ("partydomain", "party{}_utility"),
}
PAPER = ["spgp", "metaagent", "omac", "thefawkes", "cuhkagent", "iamhaggler2012"]
GAME_DOMAIN = "Tram"


def load_domains(genius):
    scenarios = []
    for name, (folder, profile) in DOMAINS.items():
        found = min(genius.rglob(folder), default=None)
        if found is None:
            raise hp.InputError(f"there is no folder {folder} below {genius}")
        loaded = hp.load(found, parties=[profile.format(number) for number in range(1, 10)])
        scenarios.append(hp.Scenario(name, loaded.parties.values()))
    return scenarios


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def estimate(score):
    return f"{score.mean:.3f}" if score.stderr is None else f"{score.mean:.3f} ± {score.stderr:.3f}"


def overall_table(result):
    """Table I, and the raw scores behind it."""
    scores = {
        "normalised_payoff": "Normalised utility",
        "normalised_welfare": "Normalised welfare",
        "payoff": "Utility",
        "opponents": "Opponents' utility",
        "agreement": "Agreement",
    }
    rows = [[f"`{row.strategy}`", *(estimate(row.scores[key]) for key in scores)] for row in result.ranking]
    return table(["Strategy", *scores.values()], rows)


def domain_scores(result, strategy, key):
    return [
        next(r for r in result.by_scenario[name] if r.strategy == strategy).scores[key] for name in DOMAINS
    ]


def domain_table(result):
    rows = [
        [f"`{name}`", *map(estimate, domain_scores(result, name, "payoff"))] for name in result.strategies
    ]
    return table(["Strategy", *DOMAINS], rows)


def domain_figure(result):
    """Figure 3, with standard errors."""
    figure = Figure(figsize=(12, 4), layout="constrained")
    width = 0.8 / len(result.strategies)
    for axes, key, title in zip(
        figure.subplots(1, 2, sharey=True),
        ("payoff", "opponents"),
        ("Own utility", "Opponents' utility"),
        strict=True,
    ):
        for index, strategy in enumerate(result.strategies):
            scores = domain_scores(result, strategy, key)
            places = np.arange(len(DOMAINS)) + (index + 0.5) * width - 0.4
            axes.bar(
                places, [s.mean for s in scores], width, yerr=[s.stderr or 0 for s in scores], label=strategy
            )
        axes.set(title=title, xticks=range(len(DOMAINS)), xticklabels=list(DOMAINS))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def game_row(name, game):
    """How many mixes a significant deviation leaves, to which strategies, and where such deviations end."""
    switches = Counter(mix.deviation.new for mix in game.mixes if mix.deviation)
    decided = [sink for sink in game.sinks if sink.kind != "undecided"]
    ends = [f"{sink.kind}: {' → '.join(game.mixes[index].name for index in sink.mixes)}" for sink in decided]
    measured = [mix for mix in game.mixes if mix.regret is not None]
    return [
        name,
        f"{switches.total()} of {game.possible}",
        ", ".join(f"{strategy} {count}" for strategy, count in switches.most_common()) or "none",
        "; ".join(ends) or "none shown",
        min(measured, key=lambda mix: mix.regret).name if measured else "unknown",
    ]


def write_results(result, folder):
    games = {
        f"{(domain or 'pooled').lower()}-{'distinct' if distinct else 'all'}": result.game_of(
            domain, distinct=distinct
        )
        for domain in (GAME_DOMAIN, None)
        for distinct in (True, False)
    }
    headings = ["Game", "Unstable mixes", "Best switches, to", "Equilibria and cycles", "Mix of least regret"]
    sections = {
        f"Table I: {result.sessions:,} negotiations, {result.failed} failed": overall_table(result),
        "Utility by domain": domain_table(result),
        "Deviations": table(headings, [game_row(name, game) for name, game in games.items()]),
    }
    text = "\n".join(f"## {title}\n\n{body}" for title, body in sections.items())
    (folder / "tables.md").write_text(text, encoding="utf-8")
    domain_figure(result).savefig(folder / "domains.png")
    for kind, game in games.items():
        game_plots(game)[0].figure().savefig(folder / f"deviations-{kind}.png")
    print(f"# {folder}\n\n{text}")


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("genius", type=Path)
    parser.add_argument("--out", type=Path, default=Path("spgp-results"), help="a stopped run resumes here")
    parser.add_argument("--draws", type=int, default=180, help="on each domain; every strategy plays each")
    parser.add_argument("--quick", action="store_true", help="a few short negotiations, to see that it runs")
    parser.add_argument("--ray", help="local, auto or an address; the default is this process")
    options = parser.parse_args(arguments)
    try:
        scenarios = load_domains(options.genius)
        for name, strategies in ("paper", PAPER), ("with-pact", [*PAPER, "pact"]):
            folder = options.out / (f"{name}-quick" if options.quick else name)
            draws = len(DOMAINS) * (2 if options.quick else options.draws)
            size = {"sessions": draws * len(strategies), "rounds": 12 if options.quick else 180}
            write_results(
                hp.tournament(scenarios, strategies, folder, seats=3, ray=options.ray, **size), folder
            )
    except hp.InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
