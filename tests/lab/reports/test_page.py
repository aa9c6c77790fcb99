import numpy as np
import pytest

from opselect.lab import plots
from opselect.lab.reports.page import Chart, Page, Section, versions
from opselect.lab.reports.tables import Table

MARKUP = '"><script>document.title = "ran"</script><b>$x^$ 交换\x1b'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    wide = Table([MARKUP, *"abcdefghijkl"], [[MARKUP, *np.arange(12) * 1e4]], MARKUP)
    chart = Chart(plots.curves({MARKUP: [1, 2, 3]}), MARKUP)
    sections = [Section(MARKUP, [MARKUP, "w" * 200, wide, chart]), Section("More", ["x"], True)]
    page = Page("Study", MARKUP, sections, {MARKUP: "9" * 200} | versions())
    return page.write(tmp_path_factory.mktemp("page") / "new folder" / "report.html")


@pytest.mark.parametrize("width", [360, 1200])
def test_page_fits_the_window_and_shows_its_images(report, open_page, width):
    page = open_page(report, width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    tops = [page.locator(part).first.bounding_box()["y"] for part in (".verdict", "table", "dl")]
    assert tops == sorted(tops)


def test_markup_stays_text(report, open_page):
    page = open_page(report)
    assert page.title() == "Study"
    assert page.locator("script, b").count() == 0
    assert page.locator(".verdict").text_content() == MARKUP.replace("\x1b", r"\x1b")
    assert page.locator("img").get_attribute("alt") == MARKUP.replace("\x1b", r"\x1b")


def test_a_folded_section_opens_on_a_click(report, open_page):
    page = open_page(report)
    assert not page.locator("details p").is_visible()
    page.locator("summary").click()
    assert page.locator("details p").is_visible()


def test_the_same_data_give_the_same_bytes():
    first, second = (Chart(plots.shares({"a": [1, 2], "b": [2, 1]}), "") for _ in range(2))
    assert first.data_url() == second.data_url()


def test_a_failed_write_leaves_the_earlier_page(tmp_path, files_limited_to):
    path = Page("First", "", [], {}).write(tmp_path / "report.html")
    earlier = path.read_bytes()
    with files_limited_to(100), pytest.raises(OSError, match=r"report\.html"):
        Page("Second", "", [], {}).write(path)
    assert path.read_bytes() == earlier
