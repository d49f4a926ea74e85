"""Fixtures that drive the system's Chromium. Import both into a folder's conftest.py."""

import os
import shutil
from importlib.util import find_spec

import pytest

PATIENCE = 60_000
"""Milliseconds. Only a failing test waits this long."""


# For a module, not a session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or not find_spec("playwright"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium and Playwright")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page whose test fails on any console error, or any request that leaves this machine."""
    page = browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE)
    page.errors = errors = []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("console", lambda said: said.type == "error" and errors.append(said.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda asked: asked.url.startswith(local) or errors.append(asked.url))
    yield page
    found = errors[:]
    page.close()
    assert found == []


def expect(subject):
    from playwright.sync_api import expect

    return expect(subject)


def shape(page, id):
    return page.locator(f'.board [data-id="{id}"]')


def my_turn(page, after=""):
    """Wait for a turn other than the last, and give its number."""
    turn = page.wait_for_selector(f".turn.open:not([data-turn='{after}'])")
    return turn.get_attribute("data-turn")


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def serious_findings(page):
    """What axe-core finds serious or critical on the page as it stands, in either theme."""
    from axe_playwright_python.base import AXE_SCRIPT

    # Not `Axe.run`, which loads the script each time, and sends back every rule that passed.
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    run = "axe.run({resultTypes: ['violations']}).then((results) => results.violations)"
    found = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        found += [
            f"{theme}: {violation['id']}: {node['html'][:200]} {node['failureSummary']}"
            for violation in page.evaluate(run)
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return found
