"""The page, in a real browser."""

import os
import shutil

import pytest

TEXT = "🎉 Maria Lopez wrote <img src=x>. She smiled."


@pytest.fixture
def page(service):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, env=os.environ | {"LD_PRELOAD": ""})
        yield browser.new_page(base_url=str(service.base_url))
        browser.close()


def test_paste_slide_and_follow(page, service):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    asked, faults = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.goto("/")
    page.get_by_label("Text", exact=True).fill(TEXT)
    expect(page.locator("#resolved")).to_have_text(TEXT.replace("She", "Maria Lopez"))
    expect(page.locator("#resolved ins")).to_have_text("Maria Lopez")
    view = page.frame_locator("iframe")
    view.locator("nav button").first.click()
    expect(view.locator("mark.followed")).to_have_text(["Maria Lopez", "She"])
    page.get_by_label("Threshold").fill("1")
    expect(page.locator("#resolved")).to_have_text(TEXT)
    assert not faults and all(url.startswith(str(service.base_url)) for url in asked)
    page.get_by_label("Text", exact=True).fill("a " * 60_000)
    expect(page.locator("#status")).to_contain_text("more than 100,000 bytes")
