import pandas as pd
import pytest

from lda_conj import choose_k
from lda_conj.studies import KStudy
from lda_conj.studies.design import Yardstick


@pytest.mark.parametrize("seed", [0, 10])
def test_the_planted_k_is_found(planted, seed):
    study = choose_k(planted, [12, 3, 5, 6, 8], n_sweeps=200, random_state=seed)
    assert study.best == 6 and "Best K: 6" in study.findings
    assert study.table[["n_topics", "repeat"]].values.tolist() == [[k, r] for k in (3, 5, 6, 8, 12) for r in range(3)]
    assert study.table.exclusivity.between(0, 1).all() and study.table.npmi.between(-1, 1).all()


def scored(perplexities, tolerance=0.01):
    rows = [(k, repeat, value) for k, values in perplexities.items() for repeat, value in enumerate(values)]
    table = pd.DataFrame(rows, columns=["n_topics", "repeat", "perplexity"])
    return KStudy(
        table.assign(npmi=0.1, exclusivity=0.5, alpha=0.1, eta=0.01), len(table), tolerance, Yardstick(10**5, 200)
    )


def test_the_rule_takes_the_smallest_k_as_good_as_any_and_forgives_a_stuck_chain():
    perplexities = {5: [120, 121], 10: [115, 100.9], 20: [100, 100.2], 40: [100.5, 101]}
    assert [scored(perplexities, tolerance).best for tolerance in (0, 0.01, 0.25)] == [20, 10, 5]


def test_a_best_k_at_the_edge_is_pointed_out():
    assert "larger K may" in scored({5: [120], 10: [100]}).findings
    assert "smaller one may" in scored({5: [100], 10: [100]}).findings
    assert scored({5: [100]}).findings.count("\n") == 1


def test_the_figure_shows_the_means_and_the_choice():
    curve, choice, best_seeds, _ = scored({5: [120, 122], 10: [100, 102], 20: [101, 101]}).plot().axes[0].lines
    assert curve.get_xydata().tolist() == [[5, 121], [10, 101], [20, 101]] and choice.get_xdata()[0] == 10
    assert list(best_seeds.get_ydata()) == [120, 100, 101]


@pytest.mark.parametrize("arguments", [{"ks": [2.5]}, {"ks": [0, 3]}, {"tolerance": -1}, {"n_topics": 3}])
def test_bad_arguments_are_named(planted, arguments):
    with pytest.raises((ValueError, TypeError), match=r"ks|tolerance"):
        choose_k(planted, **arguments)
