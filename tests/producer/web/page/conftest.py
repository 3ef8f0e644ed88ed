import re

import pytest

from tests.producer.web.conftest import PATIENCE_MS
from tests.producer.web.page.support import WINDOW, league

LOCAL = re.compile(r"http://127\.0\.0\.1:|data:")

# Forget what the tab keeps, go to a view that asks nothing, and tell whether that is as good as a new tab.
RESET = """async () => {
    if (location.pathname !== "/") return false;
    const isClean = !localStorage.length && !document.querySelector(".transfer, .draft");
    [localStorage, sessionStorage].forEach(storage => storage.clear());
    location.hash = "/between-tests";
    await new Promise(done => setTimeout(done));
    return isClean;
}"""


@pytest.fixture(scope="session")
def league_job(server):
    return server.store(league(), file="league.csv", review=True, nodes=2000)


@pytest.fixture(scope="module")
def window(browser):
    """Its `faults` are what its tabs throw or log as errors, their alerts, and calls to other hosts."""
    faults = []

    def watch(page):
        def logged(message):
            if message.type == "error" and not message.text.startswith("Failed to load resource"):
                faults.append(message.text)

        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))

    with browser.new_context(reduced_motion="reduce", viewport=WINDOW) as context:
        context.faults = faults
        context.set_default_timeout(PATIENCE_MS)
        context.on("page", watch)
        context.on("request", lambda request: LOCAL.match(request.url) or faults.append(request.url))
        context.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        yield context


@pytest.fixture
def page(window):
    """Loading the page costs more than most tests do, so they pass on a tab that they leave clean."""
    page = window.pages[0] if window.pages else window.new_page()
    yield page
    window.set_offline(False)
    page.unroute_all(behavior="ignoreErrors")
    page.set_viewport_size(WINDOW)
    for tab in window.pages[page.evaluate(RESET) :]:
        tab.close()
    found, window.faults[:] = list(window.faults), []
    assert found == []
