"""Korean nouns, through the morphological analyser kiwipiepy."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import regex

from lda_conj.corpus.splitting import MAX_WORD_LENGTH, Span, fold, prose

_NOUN_TAGS = ("NNG", "NNP", "SH", "SL")  # common and proper nouns, Hanja, Latin letters


@cache
def _analyser() -> Any:
    try:
        from kiwipiepy import Kiwi
    except ImportError as error:
        raise ImportError(
            'Korean text (language="ko", --language ko) needs kiwipiepy: pip install "lda-conj[korean]".'
        ) from error
    return Kiwi(num_workers=-1, load_multi_dict=False)


def noun_lists(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the nouns of each text. The analyser reads ahead, on all cores."""
    for morphemes in _analyser().tokenize(unicodedata.normalize("NFC", prose(text)) for text in texts):
        yield [word for _, _, word in _nouns(morphemes)]


def noun_spans(text: str) -> Iterator[Span]:
    """Yield (start, end, noun) for each noun of `text`."""
    text = prose(text)
    composed = unicodedata.normalize("NFC", text)
    position: Any = range(len(text) + 1)
    if composed != text:
        clusters = regex.finditer(r"\X", text)
        position = [found.start() for found in clusters for _ in unicodedata.normalize("NFC", found[0])] + [len(text)]
    for start, end, word in _nouns(_analyser().tokenize(composed)):
        yield position[start], position[end], word


def _nouns(morphemes: Iterable[Any]) -> Iterator[Span]:
    for morpheme in morphemes:
        if morpheme.tag in _NOUN_TAGS and (1 if morpheme.tag == "SL" else 0) < len(morpheme.form) <= MAX_WORD_LENGTH:
            yield morpheme.start, morpheme.end, fold(morpheme.form).replace(" ", "_")
