"""The front page of the whole compendium gives its answer at once, and each link shows the same numbers."""

import json
import re
import shutil
import subprocess

import pytest

NUMBER = re.compile(r"\d[\d,]*\.?\d*(?:e-\d+)?")


def numbers(text):
    return {number.rstrip(".,") for number in NUMBER.findall(text)}


@pytest.fixture
def front(browser, default_report):
    tab = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    tab.goto((default_report / "index.html").as_uri())
    yield tab
    tab.close()


def test_the_citation_a_short_answer_and_the_key_figure_fit_the_first_screen(front):
    assert "Intersubject Differences in False Nonmatch Rates" in front.inner_text(".citation")
    assert 50 < len(front.inner_text(".answer").split()) < 100
    figure = front.locator("article img").first
    box = figure.bounding_box()
    assert "fcj2020-figure-2" in figure.get_attribute("src")
    assert box["y"] + box["height"] < 800


def test_the_gallery_has_the_papers_figures_and_tables_in_its_order(front):
    captions = front.locator("article .exhibit .result-caption").all_inner_texts()[1:]
    order = ["Figure 1", "Table 1", "Table 2", "Figure 2", "Figure 3", "Figure 4", "Figure 5", "Figure 6"]
    assert [caption.partition(".")[0] for caption in captions] == order


def test_the_table_of_claims_has_the_recorded_verdicts(front, default_report):
    recorded = json.loads((default_report / "results.json").read_text())["audit"]["replication"]
    verdicts = [verdict for name, verdict in recorded.items() if name.endswith("_fcj2020_verdict")]
    assert sorted(front.locator("article table.docutils td strong").all_inner_texts()) == sorted(verdicts)


def test_each_link_lands_on_a_place_that_shows_the_same_numbers(front):
    links = front.eval_on_selector_all(
        "article a[href$='#page-answer']:not(:has-text('simulated twin'))",
        "links => links.map(link => [link.href, link.innerText, link.closest('p').innerText])",
    )
    assert sum(bool(numbers(paragraph)) for _, _, paragraph in links) > 12
    for address, words, paragraph in links:
        front.goto(address)
        claimed = numbers(words) or numbers(paragraph)
        assert claimed <= numbers(front.inner_text("#page-answer")), address


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_it_prints_as_an_article_without_the_navigation(front, tmp_path):
    front.pdf(path=tmp_path / "front.pdf", format="A4")
    pages = subprocess.check_output(["pdftotext", tmp_path / "front.pdf", "-"], text=True).split("\f")[:-1]
    assert len(pages) <= 9
    assert "goats" in pages[0]
    assert "Lesson 1" not in "".join(pages)
    assert "Skip to content" not in "".join(pages)
