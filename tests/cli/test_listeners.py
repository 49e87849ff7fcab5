from pytest_maskbench.cli import main
from pytest_maskbench.results.file import results_json
from tests.synthetic import CONDITIONS, results_with


def test_every_wrong_order_is_counted_however_small(tmp_path, capsys):
    """Listeners always prefer a. Predicted words prefer b four times, by less than their resolution."""
    stoi = [0.5, 0.52, 0.54, 0.56, 0.58, 0.6]
    systems = {
        "a": {"predicted_words": 0.5, "stoi": [value + 0.1 for value in stoi]},
        "b": {"predicted_words": [0.51, 0.52, 0.53, 0.5002, 0.5, 0.49], "stoi": stoi},
    }
    (tmp_path / "run.json").write_text(results_json(results_with(systems, noise=0)))
    rows = [f"{system},{c.name},{score}" for system, score in (("a", 60), ("b", 50)) for c in CONDITIONS]
    (tmp_path / "heard.csv").write_text("\n".join(["system,condition,score", *rows]))
    assert main(["listeners", str(tmp_path / "run.json"), str(tmp_path / "heard.csv")]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "4 of 6, and 1 tied" in out
    assert "it prefers b by 0.0002" in out
    assert "- stoi in 4 pairs, predicted_words in 0" in out
