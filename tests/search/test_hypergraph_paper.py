from scenarios import hypergraph_paper


def test_the_quick_run_writes_its_figures_and_tables(tmp_path):
    hypergraph_paper.main(["--quick", "--out", str(tmp_path)])
    assert {file.stem for file in tmp_path.glob("*.png")} == {"surface", "sync", "async"}
    assert "| (40, 100, 5) |" in (tmp_path / "async.md").read_text()
