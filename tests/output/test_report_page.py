"""The report in headless Chromium. Any script error, dialog or request fails the test."""

import shutil

import numpy as np
import pytest

from lda_conj import LDA, Corpus

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        yield page
    assert not faults


@pytest.fixture
def open_report(page, tmp_path):
    return lambda model, anchor="", **options: page.goto(
        model.report(tmp_path / "r.html", **options).path.as_uri() + anchor
    )


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_topics_keep_their_numbers_in_the_list_the_map_and_the_address(page, open_report, themed):
    expected = themed.topic_table(6).groupby("topic")["word"].agg(list)
    open_report(themed, "#topic-2")
    assert texts(page, "#words .label")[:6] == expected[2]
    page.locator("#map g", has_text="1 · tax").click()
    assert texts(page, "#words .label")[:6] == expected[1]
    assert page.url.endswith("#topic-1")
    page.locator("#list .row").nth(1).press("ArrowUp")
    assert texts(page, "#heading .badge") == ["0"]
    page.go_back()
    playwright.expect(page.locator("#heading .badge")).to_have_text("1")


def test_search_finds_a_words_topics(page, open_report, themed):
    open_report(themed)
    for typed, topic in [("BUDG", "1"), ("하", "2")]:
        page.fill("#search", typed)
        assert texts(page, "#list .badge") == texts(page, "#map .found text") == [topic]
        assert texts(page, "#list .amount") == ["100.0%"]
    page.press("#search", "Enter")
    assert texts(page, "#heading .badge") == ["2"]
    page.fill("#search", "absent")
    assert texts(page, "#list .badge") == [] and "No match" in page.inner_text("#list-caption")
    page.fill("#search", "")
    assert texts(page, "#list .badge") == ["0", "1", "2"]


def test_documents_are_marked_and_groups_drawn(page, open_report, themed):
    open_report(themed)
    own = {word.lower() for word in texts(page, "mark.own")}
    assert own == set(themed.topic_table(6).query("topic == 0")["word"])
    assert texts(page, "#prevalence .label")[0] == "ward"
    page.select_option("#topic-view .grouping", label="year")
    assert page.locator("#prevalence .dot").count() == 10
    page.click("text=Compare groups")
    assert texts(page, ".levels .label") == [str(year) for year in range(2000, 2010)]
    page.click("#heat button >> nth=1")
    assert texts(page, "#heading .badge") == ["1"]


def test_markup_stays_text(page, open_report, marked_up):
    open_report(marked_up, title="</title><i>")
    assert set(texts(page, "#words .label")) == set(marked_up.vocabulary_)
    assert texts(page, "#heading bdi") == ["<u>$^$</u>"] and page.title() == "</title><i>"
    assert set(texts(page, "article p")) <= set(marked_up.corpus_.texts) and "<b>" in page.inner_text("article")
    page.click("#words button >> nth=0")
    page.click("text=Compare groups")
    assert page.locator("img, i, u").count() == 0 and page.locator("script").count() == 2


def test_many_topics_with_the_slider_and_the_trace(page, open_report):
    rng = np.random.default_rng(0)
    corpus = Corpus(rng.zipf(1.3, 50_000) % 900, np.arange(0, 50_001, 50), [f"w{n}" for n in range(900)])
    model = LDA.from_assignments(corpus, rng.integers(499, size=50_000), np.full(500, 0.1), 0.01)  # One is empty.
    open_report(model, "#topic-499", n_examples=1)
    assert page.locator("#map g circle").count() == page.locator("#list .row").count() == 500
    page.click("#list .row >> nth=498")
    by_probability = texts(page, "#words .label")
    page.fill("#relevance", "3")
    by_relevance = model.topic_table(20, "relevance", weight=0.3).query("topic == 498")["word"].tolist()
    assert texts(page, "#words .label") == by_relevance != by_probability
    page.click("text=The fit")
    assert "Log-likelihood" in page.inner_text("#traces")


def test_in_a_notebook(page, themed, marked_up, tmp_path):
    page.set_content(themed.report()._repr_html_() + marked_up._repr_mimebundle_()["text/html"])
    frame = page.frame_locator("iframe")
    frame.locator("#list .row >> nth=1").click()
    assert frame.locator("#words .label").first.inner_text() == "tax"
    assert texts(page, "td")[1] == "<u>$^$</u>"
    assert "text/html" not in LDA()._repr_mimebundle_()
