import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from lda_conj import LDA, Corpus

TEXTS = ["The cat sat on the secret mat!", "A cat and a dog.", "", "Dogs chase the cat; the dog sat.", "mat, dog"]
CORPUS = Corpus.from_texts(TEXTS, min_df=2, metadata={"author": ["confidential"] * 5}, ids=["private"] * 5)


@pytest.fixture
def model():
    return LDA(3, alpha=np.array([0.1, 0.2, 0.3]), n_sweeps=np.int64(40)).fit(CORPUS).name_topics({1: "동물"})


@pytest.fixture
def path(model, tmp_path):
    model.set_params(checkpoint=tmp_path / "hidden").save(tmp_path / "model.lda")
    return tmp_path / "model.lda"


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in change(members).items():
            archive.writestr(name, data)
    return path


def test_a_model_comes_back_whole(model, path):
    loaded = LDA.load(path, corpus=CORPUS)
    assert loaded.topic_table().equals(model.topic_table())
    assert loaded.document_table().equals(model.document_table())
    assert loaded.history_.equals(model.history_)
    assert np.array_equal(loaded.transform(["CAT mat"]), model.transform(["CAT mat"]))


def test_the_file_holds_no_text_metadata_or_paths(path):
    for word in (b"secret", b"confidential", b"author", b"private", b"hidden"):
        assert word not in path.read_bytes()
    assert "text" not in LDA.load(path).document_table()


def test_a_small_file_only_infers(model, path):
    model.save(path, resumable=False)
    loaded = LDA.load(path)
    assert np.load(path)["words"].size == np.load(path)["assignments"].size == 0
    assert np.array_equal(loaded.transform(TEXTS), model.transform(TEXTS))
    for use in (lambda: loaded.resume(1), lambda: loaded.doc_topic_, lambda: loaded.assignments_):
        with pytest.raises(ValueError, match="resumable=False"):
            use()


def test_another_corpus_is_refused(path):
    with pytest.raises(ValueError, match="not the corpus"):
        LDA.load(path, corpus=CORPUS.subset([1, 0, 2, 3, 4]))


def test_damage_is_refused_or_harmless(model, path):
    whole, refusals = path.read_bytes(), 0
    for place in range(0, len(whole), 7):
        for data in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]):
            path.write_bytes(data)
            try:
                loaded = LDA.load(path)
            except ValueError as error:
                refusals += "damaged" in str(error)
            else:  # A zip has fields that mean nothing here, such as dates.
                assert np.array_equal(loaded.topic_word_, model.topic_word_)
                assert np.array_equal(loaded.assignments_, model.assignments_)
    assert refusals > 1.5 * len(whole) / 7


def test_a_newer_file_is_refused(path):
    header = json.dumps({"kind": "lda-conj model", "format": 2})
    with pytest.raises(ValueError, match="newer lda-conj"):
        LDA.load(rewritten(path, lambda members: members | {"header.json": header}))


def test_altered_assignments_never_reach_the_kernel(path):
    size = CORPUS.n_tokens
    rewritten(
        path,
        lambda members: (
            members
            | {"assignments.npy": members["assignments.npy"][:-size] + b"\0\1" * (size // 2) + b"\2" * (size % 2)}
        ),
    )
    with pytest.raises(ValueError, match="do not match"):
        LDA.load(path).resume(1)


def test_a_failed_save_leaves_the_old_file(model, path, monkeypatch):
    before = path.read_bytes()

    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_format_1_file_opens():
    """The file is `LDA(3, n_sweeps=40, kernel="sparse", seed_words={"동물": ["cat"]}).fit(CORPUS)`."""
    model = LDA.load(Path(__file__).with_name("format-1.lda"))
    expected = json.loads(Path(__file__).with_name("format-1.json").read_text(encoding="utf-8"))
    assert model.topic_names_ == ["동물", "", ""]
    assert model.vocabulary_ == expected["vocabulary"]
    assert model.assignments_.tolist() == expected["assignments"]
    assert model.topic_word_ == pytest.approx(np.array(expected["topic_word"]))
    assert model.transform(["The CAT!"]).argmax() == 0
    assert model.resume(5).history_.sweep.tolist() == [10, 20, 30, 40, 45]
