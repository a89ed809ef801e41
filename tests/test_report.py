"""The report, in a real browser."""

import shutil

import pytest
from factories import tagged
from playwright.sync_api import sync_playwright

MARKUP = "</script><b/id=markup>${x}</b><!--"


@pytest.fixture
def page(cli, write, tmp_path):
    browser_path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not browser_path:
        pytest.skip("no Chromium on PATH")
    write("a.txt", tagged(300) + f"{MARKUP} a ;eword {MARKUP} ;eword\n" * 40)
    manifest = write("m.tsv", f"file\tchild\tage_months\na.txt\t{MARKUP}\t12\n")
    cli("run", manifest, "--by", "child", "-l", "puddle", "-l", "dibs", "-o", tmp_path / "r.arrow")
    cli("report", tmp_path / "r.arrow", "-o", tmp_path / "r.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(offline=True)
        page.requests_made, page.complaints = [], []
        page.on("request", lambda request: page.requests_made.append(request.url))
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.goto((tmp_path / "r.html").as_uri())
        yield page
        browser.close()


def test_the_report_works_offline_and_text_stays_text(page):
    assert [url for url in page.requests_made if not url.startswith("data:")] == [page.url]
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 3
    assert "dibs*" in page.inner_text("table") and MARKUP in page.inner_text("table")
    assert page.inner_text("#command").endswith("-l puddle -l dibs --by child")

    rows = page.locator("#word-table tbody tr")
    assert rows.count() > 25
    page.click("#word-table button:text-is('first heard')")
    assert rows.first.locator("td").nth(7).inner_text() == "1"
    page.fill("#search", "SCRIPT")
    page.select_option("#track", index=1)
    assert rows.count() == 2
    assert rows.first.locator("td").all_inner_texts()[1:3] == [f"{MARKUP} a", "40"]
    assert page.locator("#markup").count() == 0
    assert page.complaints == []
