import numpy as np
import pandas as pd
import pytest

from lda_conj import LDA, Corpus

THEMES = [
    ["doctor", "nurse", "clinic", "patient", "vaccine", "surgery"],
    ["tax", "budget", "deficit", "spending", "debt", "inflation"],
    ["학교", "교사", "학생", "수업", "시험", "교육"],
]


@pytest.fixture(scope="session")
def themed():
    """A model of 120 texts on three themes, each token in the topic of its theme. Document d is mostly on d % 3."""
    rng = np.random.default_rng(0)
    texts = []
    for d in range(120):
        words = [
            *rng.choice(THEMES[d % 3], 12, p=np.arange(6, 0, -1) / 21),
            *rng.choice(THEMES[(d + 1) % 3], 1 + d % 4),
        ]
        texts.append(f"Quoted{d} : the {' and the '.join(rng.permutation(words)).upper()} .")
    texts[7] = ""
    metadata = pd.DataFrame(
        {
            "desk": [["ward", "treasury", "campus"][d % 3] for d in range(120)],
            "year": [str(2000 + d // 12) for d in range(120)],
            "email": [f"person{d}@example.org" for d in range(120)],
        }
    )
    ids = [f"secret-{d}" for d in range(120)]
    stops = ["the", "and", ":", ".", *(f"quoted{d}" for d in range(120))]
    options = {"tokenizer": lambda text: text.lower().split(), "stop_words": stops, "min_df": 1, "max_df": 1.0}
    corpus = Corpus.from_texts(texts, metadata=metadata, ids=ids, **options)
    theme = np.array([next(k for k, words in enumerate(THEMES) if word in words) for word in corpus.vocabulary])
    return LDA.from_assignments(corpus, theme[corpus.words], np.full(3, 0.1), 0.01)


@pytest.fixture(scope="session")
def marked_up():
    """A model whose every word, name, id and group is markup for some reader."""
    words = [
        "</script><script>alert(1)</script>",
        "<img/src=x/onerror=alert(1)>",
        "<!--<script>",
        "{{7*7}}",
        "$a^$",
        "&lt;",
    ]
    texts = [" ".join(words[d % 3 :][:4]) for d in range(30)]
    metadata = pd.DataFrame({"<i>$_$</i>": [words[d % 2 * 4] for d in range(30)]})
    options = {"tokenizer": str.split, "stop_words": None, "min_df": 1, "max_df": 1.0}
    corpus = Corpus.from_texts(texts, metadata=metadata, ids=[f"<b>{d}</b>" for d in range(30)], **options)
    model = LDA.from_assignments(corpus, corpus.words % 2, np.full(2, 0.1), 0.01)
    return model.name_topics({0: "<u>$^$</u>"})
