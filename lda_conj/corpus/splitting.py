"""The tokenizer for languages that put spaces between words.

`word_spans` is the definition: one text at a time, with positions. `split_texts` gives the same words far faster.
It cuts a batch of texts at ASCII punctuation with Arrow, and applies the definition once to each distinct piece.
"""

import html
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from lda_conj.corpus.tokens import Tokens, gather, new_numbering, offsets_of

Span = tuple[int, int, str]
MAX_WORD_LENGTH = 50

# Written in the syntax that Python and Arrow's RE2 share.
_ADDRESS = r"[!#-&(-;=?-~]+"
_NOT_PROSE = "|".join(
    [
        r"<(?:script|style)[^<>]*>[^<]*</(?:script|style)>",
        r"</?[A-Za-z][A-Za-z0-9:]*(?:[ \t\r\n][^<>=]*=[^<>]*)?[ \t]*/?>",  # a tag; "x <y and z> 2" is none
        r"<!(?:--|DOCTYPE|doctype)[^<>]*>",
        rf"(?:(?:[Hh]ttps?|HTTPS?|ftp)://|www\.|WWW\.){_ADDRESS}",
        r"[A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
        r"M[!-`]{60}",  # a line of uuencoded data
        r"[A-Za-z0-9+/]{60,}",  # Base64
    ]
)
_NOT_PROSE_PATTERN = re.compile(_NOT_PROSE)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_INVISIBLE = "\u00ad\u200d\u2060\ufeff\u0640"  # soft hyphen, joiners and the Arabic stretching line
_RUN = rf"[\p{{L}}\p{{Nd}}][\p{{L}}\p{{M}}\p{{Nd}}\u200c{_INVISIBLE}]*"
_WORD = regex.compile(rf"{_RUN}(?:['’ʼ´]\u00ad*{_RUN})*")
_TIDY = str.maketrans("’ʼ´", "'''", _INVISIBLE + "\ufe0e\ufe0f")
_WORTH_KEEPING = regex.compile(r"\p{L}.*[\p{L}\p{M}\p{Nd}]|\p{Nd}\p{L}|[\p{Han}\p{Hangul}]")
_NUMBER_WITH_SUFFIX = re.compile(r"\d+(?:st|nd|rd|th|s)")
_ENGLISH_CLITICS = re.compile(r"(?:'(?:s|d|m|re|ve|ll))+$")
_ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su|que|co)ll|quest)'")
_ASCII_PIECES = bytes(
    ord(chr(byte).lower()) if byte < 128 and (chr(byte).isalnum() or chr(byte) == "'") else 32 if byte < 128 else byte
    for byte in range(256)
)


def fold(word: str) -> str:
    """Return the one spelling that stands for all cases and Unicode forms of `word`."""
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word.translate(_TIDY)).casefold())
    return folded.replace("i\u0307", "i").strip("\u200c")  # Turkish İ folds to i with a second dot.


def prose(text: str) -> str:
    """Decode HTML entities, and blank out tags, addresses and encoded data. No character changes its position."""
    return _NOT_PROSE_PATTERN.sub(lambda found: " " * len(found[0]), _decode_entities(text))


def word_spans(text: str, language: str) -> Iterator[Span]:
    """Yield (start, end, word) for each word of `text`."""
    for found in _WORD.finditer(prose(text)):
        if word := _word(found[0], language):
            yield found.start(), found.end(), word


def split_texts(batches: Iterable[list[str]], language: str) -> Tokens:
    """Return the words of all texts, as ids in order of first use."""
    numbering = new_numbering()
    piece_ids: dict[str, tuple[int, ...]] = {}
    words, lengths = array("i"), array("q")
    for texts in batches:
        pieces, offsets, distinct = _cut(texts)
        for piece in distinct:
            if piece not in piece_ids:
                piece_ids[piece] = tuple([numbering[word] for word in _piece_words(piece, language)])
        ids = list(map(piece_ids.__getitem__, distinct))
        id_offsets = offsets_of(np.fromiter(map(len, ids), np.int64, len(ids)))
        batch_words, piece_offsets = gather(np.fromiter(chain.from_iterable(ids), np.int32), id_offsets, pieces)
        words.frombytes(batch_words.tobytes())
        lengths.frombytes(np.diff(piece_offsets[offsets]).tobytes())
    return Tokens(np.frombuffer(words, np.int32), offsets_of(np.frombuffer(lengths, np.int64)), list(numbering))


def _cut(texts: list[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Cut texts at ASCII punctuation and spaces. Return piece numbers, their offsets by text, and the pieces."""
    column = pa.array(map(_decode_entities, texts), pa.large_string(), size=len(texts))
    _, bounds, data = pc.replace_substring_regex(column, _NOT_PROSE, " ").buffers()
    spaced = pa.py_buffer(data.to_pybytes().translate(_ASCII_PIECES))
    lists = pc.ascii_split_whitespace(pa.Array.from_buffers(pa.large_string(), len(texts), [None, bounds, spaced]))
    pieces = lists.values.dictionary_encode()
    return pieces.indices.to_numpy(), lists.offsets.to_numpy(), pieces.dictionary.to_pylist()


def _piece_words(piece: str, language: str) -> list[str]:
    if piece.isascii() and piece.isalpha() and 1 < len(piece) <= MAX_WORD_LENGTH and piece != "cannot":
        return [piece]
    return [word for run in _WORD.findall(piece) if (word := _word(run, language))]


def _word(run: str, language: str) -> str:
    """Return the word for a run of letters, or "" for a number, a single letter or an absurd length."""
    word = fold(run)
    if language == "en":
        word = _ENGLISH_CLITICS.sub("", word) if len(word) <= MAX_WORD_LENGTH else ""
        # The rest of "don't" or "won't" is an auxiliary verb, so the negation is all that it says.
        word = "not" if word.endswith("n't") or word == "cannot" else word
    elif language in ("fr", "it"):
        word = _ELISION.sub("", word)
    keep = len(word) <= MAX_WORD_LENGTH and _WORTH_KEEPING.search(word) and not _NUMBER_WITH_SUFFIX.fullmatch(word)
    return word if keep else ""


def _decode_entities(text: str) -> str:
    return _ENTITY.sub(_entity_character, text) if "&" in text else text


def _entity_character(found: re.Match[str]) -> str:
    entity = f"&{found[1]};"
    character = html.unescape(entity)
    if len(character) != 1:  # No entity: "R&D;", or "&amp;" before a word.
        return found[0].replace("&amp;", "&    ")
    # Padding keeps positions. Soft hyphens do not split a word; "<" must stay next to the name of its tag.
    if character.isalpha() or character in "'’\u00ad":
        return character.ljust(len(found[0]), "\u00ad")
    return character.rjust(len(found[0]))
