import numpy as np
import pytest

from lda_conj.corpus.synthetic import draw_corpus


@pytest.fixture(scope="session")
def planted():
    """Six topics and alpha = 0.1, in documents of mixed length."""
    generator = np.random.default_rng(0)
    topics = generator.dirichlet(np.full(150, 0.05), 6)
    return draw_corpus(topics, 0.1, generator.integers(10, 60, 500), random_state=1)
