"""Whether a view fits its window, and can be used by keyboard and screen reader."""

from axe_playwright_python.sync_playwright import Axe

from tests.producer.web.page.support import PHONE, WINDOW, settled

# Each scroller that is too wide, and each element that juts out of the window.
OVERFLOWING = """[...document.querySelectorAll("main *")].filter(each => !each.closest(".scroller, svg") && (
    each.getBoundingClientRect().right > innerWidth ||
    (each.matches(".card, .tabular, td") && each.scrollWidth > each.clientWidth + 1)
)).map(each => each.outerHTML.slice(0, 100))"""

# What answers to a click, though neither it nor a part of it or its grid can have the focus.
MOUSE_ONLY = """[...document.querySelectorAll("main *")].filter(each =>
    getComputedStyle(each).cursor === "pointer" &&
    !each.closest("a[href], button, label, summary, [tabindex]:not(main, .draft), .swing") &&
    !each.querySelector("a[href]")
).map(each => each.outerHTML.slice(0, 100))"""


# These repeat what stands before them, and would take most of axe's time.
REPEATS = [
    "tbody tr:nth-child(n+4)",
    "[role=row]:nth-child(n+4)",
    ".opblock-get:not(.is-open)",
    ".models .no-margin > :nth-child(n+4)",
]


def serious(page, **options):
    axe = Axe("'loaded already'") if page.evaluate("'axe' in window") else Axe()
    options |= {"resultTypes": ["violations"], "preload": False}
    found = axe.run(page, {"exclude": REPEATS}, options).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"][:200], each["nodes"][0]["failureSummary"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


def check_access(page):
    """In a wide window in the light, where axe checks only the colours, and on a phone in the dark."""
    settled(page)
    page.mouse.move(0, 0)  # the cells of a row under it would seem to answer to the mouse alone
    for size, scheme, options in ((WINDOW, "light", {"runOnly": ["color-contrast"]}), (PHONE, "dark", {})):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
        faults = [*page.evaluate(OVERFLOWING), *page.evaluate(MOUSE_ONLY), *serious(page, **options)]
        assert not faults, (page.url, size, faults)
    page.set_viewport_size(WINDOW)
