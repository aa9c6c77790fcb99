import shutil

import pytest
import tally


@pytest.fixture(autouse=True)
def no_calls_yet():
    tally.CALLS.clear()


@pytest.fixture(scope="module")
def browser():
    """Chromium from the PATH, or Playwright's own.

    It lives for one module only: Playwright holds the thread's event loop, which Dask needs too.
    """
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    with api.sync_playwright() as playwright:
        if not (found or shutil.which(playwright.chromium.executable_path)):
            pytest.skip("no browser: install chromium, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=found)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Open a local file in a window of some width; fail if it errs or loads anything else."""
    pages, faults = [], []

    def open_page(path, width=360):
        page = browser.new_page(viewport={"width": width, "height": 800})
        pages.append(page)
        url = path.resolve().as_uri()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == url or faults.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
