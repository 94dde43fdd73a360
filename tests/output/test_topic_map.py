import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lda_conj.analysis.topic_map import topic_map


def families(n_families, size):
    rng = np.random.default_rng(0)
    parents = np.repeat(rng.dirichlet(np.full(400, 0.05), n_families), size, axis=0)
    return (parents + rng.dirichlet(np.full(400, 0.05), len(parents))) / 2


def test_related_topics_lie_together():
    topic_word = families(5, 4)
    found = topic_map(topic_word, np.full(20, 0.05))
    hellinger = cdist(np.sqrt(topic_word), np.sqrt(topic_word))
    assert (found.neighbours == hellinger.argsort(axis=1)[:, 1:4]).all()
    nearest_on_map = cdist(found.centres, found.centres).argsort(axis=1)[:, 1]
    assert (nearest_on_map // 4 == np.arange(20) // 4).mean() >= 0.9


@pytest.mark.parametrize("topic_word", [families(1, 1), families(1, 2), families(20, 5), np.full((6, 4), 0.25)])
def test_circles_fit_the_square_and_do_not_overlap(topic_word):
    shares = np.random.default_rng(1).dirichlet(np.ones(len(topic_word)))
    centres, radii, _ = topic_map(topic_word, shares)
    assert (np.abs(centres - 0.5) + radii[:, None] <= 0.5).all()
    gaps = cdist(centres, centres) - radii - radii[:, None]
    assert (gaps[np.triu_indices(len(radii), 1)] > 0).all()
    areas = radii[shares > 0.1 / len(shares)] ** 2 / shares[shares > 0.1 / len(shares)]
    assert np.allclose(areas, areas[0])
