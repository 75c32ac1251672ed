"""Pages in a real browser."""

import shutil
from contextlib import contextmanager

import pytest

# The headless shell draws no window around a page, which halves the work.
SHELL = shutil.which("chromium-headless-shell")
WHOLE = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-pings"]
SCREENS = {"desktop": {"width": 1366, "height": 660}, "phone": {"width": 360, "height": 640}}

# The faintest and the smallest text in view. Behind a gradient, its lighter end is assumed.
LEGIBILITY = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const lightness = (colours) => {
    for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data]
      .map((part) => (part /= 255) <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const showsText = (node) => node.checkVisibility()
    && [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const found = [...document.body.querySelectorAll("*")].filter(showsText).map((node) => {
    const [behind, style] = [[], getComputedStyle(node)];
    let opacity = 1;
    for (let at = node; at; at = at.parentElement) {
      const own = getComputedStyle(at);
      const gradient = own.backgroundImage.match(/^radial-gradient\\((rgb\\(.*?\\))/);
      behind.unshift(gradient?.[1] ?? own.backgroundColor);
      opacity *= own.opacity;
    }
    const ink = `color-mix(in srgb, ${style.color} ${100 * opacity}%, transparent)`;
    const ratio = lightness(["#fff", ...behind, ink]) / lightness(["#fff", ...behind]);
    return [Math.max(ratio, 1 / ratio), parseFloat(style.fontSize), node.outerHTML.slice(0, 150)];
  });
  return [0, 1].map((key) => found.reduce((worst, one) => (one[key] < worst[key] ? one : worst)));
}"""


@contextmanager
def launched(program):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not program:
        pytest.skip("that kind of Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def browser():
    with launched(SHELL or WHOLE) as running:
        yield running


@pytest.fixture(params=SCREENS)
def screen(request):
    return SCREENS[request.param]


@pytest.fixture
def visit(browser):
    """Give a function that opens a page, which must raise nothing and load only its own files."""
    permissions = ["clipboard-read", "clipboard-write"]
    context, problems = browser.new_context(offline=True, permissions=permissions), []

    def open_page(path, address="", screen=SCREENS["desktop"]):
        page, own = context.new_page(), (path.as_uri(), (path.parent / "games-").as_uri())
        page.set_viewport_size(screen)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request))
        page.goto(path.as_uri() + address)
        page.wait_for_selector(
            "#shown:not(:empty), #replay-title:not(:empty), #differences, #marks"
        )
        return page

    open_page.problems = problems
    yield open_page
    context.close()
    assert problems == []


def assert_legible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        faintest, smallest = page.evaluate(LEGIBILITY)
        assert faintest[0] >= 4.5, faintest
        assert smallest[1] >= 12, smallest
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def labels(page, selector):
    script = "cards => cards.map(card => card.ariaLabel)"
    return page.locator(f"{selector} .card").evaluate_all(script)


def spoken(cards):
    suits = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
    return [f"{card[0].replace('T', '10')} of {suits[card[1]]}" for card in cards.split()]


def own_turn(page):
    """Return what has the focus once a person's game waits for them, or None at its end."""
    focused = page.wait_for_selector("#near button:focus, #afterwards a:focus")
    return None if page.is_visible("#afterwards") else focused


# The pauses are for people.
NO_PAUSES = """if (location.pathname === "/play") {
  const later = setTimeout;
  window.setTimeout = (act, ms) => later(act, ms === 250 ? 20 : 0);
}"""
