"""The HTML pages, in headless Chromium."""

import itertools
import json
import math
import shutil

import pytest
from conftest import made_up_cell, made_up_run
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from wasteful_plugin import NAME, explained_ab

MARKUP = "</script><img src=x onerror='window.broken=1'><!--&amp;{0}"


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        # Its sandbox does not start as root. The last flag keeps it off the network.
        for flag in ("headless", "no-sandbox", "host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )

    def open(self, file, width=1200, scheme="light"):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.get(file.as_uri())
        # On a busy machine, that may return before the page's modules have run.
        wait = WebDriverWait(self.driver, timeout=60, poll_frequency=0.05)
        wait.until(lambda _: self.value("document.readyState") == "complete")

    def value(self, expression):
        return self.driver.execute_script("return " + expression)

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def column(self, title):
        place = self.texts("#cells th").index(title) + 1
        return self.texts(f"#cells td:nth-child({place})")

    def chart(self, card):
        """The points of each line, by its label."""
        sets = self.value(f"Chart.getChart(document.querySelector('#{card} canvas')).data.datasets")
        return {line.get("label"): [(p["x"], p["y"]) for p in line["data"]] for line in sets}

    def pick(self, name, text):
        Select(self.driver.find_element("name", name)).select_by_visible_text(text)

    def click(self, text):
        self.driver.find_element("xpath", f"//button[contains(., '{text}')]").click()

    def troubles(self):
        """Whatever reached the console, and each request for more than a page itself."""
        events = (json.loads(e["message"])["message"] for e in self.driver.get_log("performance"))
        requests = (e["params"] for e in events if e["method"] == "Network.requestWillBeSent")
        urls = (r["request"]["url"] for r in requests if r["documentURL"].startswith("file:"))
        fetched = [url for url in urls if not url.startswith("data:") and not url.endswith(".html")]
        return self.driver.get_log("browser") + fetched


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.troubles() == []


def sweep(factor=1, backend="simd_sort"):
    """`auto` wins below a million keys, and `backend` from there."""
    return [
        made_up_cell(name, size * ns / threads, size=size, distinct=size // share, threads=threads)
        for size in (10**3, 10**5, 10**6)
        for share in (1, 100)
        for threads in (1, 2)
        for name, ns in (("auto", 10 * factor), (backend, 20 if size < 10**6 else 4))
    ]


def page_of(uniqbench, cells, **manifest):
    uniqbench("report", made_up_run(uniqbench.folder / "run", cells, **manifest), "--out", "r.html")
    return uniqbench.folder / "r.html"


def test_a_run_writes_a_page_with_its_answer_failures_and_command(planted, browser):
    planted.sweep(backends=["auto", "count_off_by_one"], code=1)
    browser.open(planted.folder / "run/report.html")
    assert browser.texts("h1")[0].startswith("Use auto")
    assert browser.texts("h2")[0] == "Failures"
    assert "count_off_by_one" in browser.texts("#failures li")[0]
    assert browser.texts("#setup pre") == [f"{planted.path} run config.json"]


def test_the_map_and_the_charts_show_the_run(uniqbench, browser):
    browser.open(page_of(uniqbench, sweep()))
    assert browser.texts(".square .backend") == ["auto", "auto", "simd_sort"] * 2
    browser.pick("workload", "int64 100k, 1k distinct; sorted order, inverse+counts, 1 thread")
    assert browser.chart("size")["simd_sort"] == [(10**3, 20), (10**5, 20), (10**6, 4)]
    assert browser.chart("duplicates")["auto"] == [("0", 10), ("99", 10)]
    assert browser.chart("threads")["auto"] == [(1, 10), (2, 5)]
    assert browser.chart("memory")["auto"] == [(10**6, 1 / 1024)]
    browser.click("simd_sort")
    assert browser.texts("#workload p")[0].startswith("1,000,000 int64 keys")


@pytest.mark.parametrize(("floor", "is_drawn"), [(0.01, False), (9, True)])
def test_the_floor_is_a_line_only_if_it_leaves_room(uniqbench, browser, floor, is_drawn):
    cells = [
        made_up_cell(name, size * ns, size=size, floor_ns=size * floor)
        for size in (1000, 2000)
        for name, ns in (("auto", 10), ("std_set", 40))
    ]
    browser.open(page_of(uniqbench, cells))
    assert browser.chart("size").get("floor") == ([(1000, 9), (2000, 9)] if is_drawn else None)
    assert browser.value("Chart.getChart(document.querySelector('#size canvas')).scales.y.min") > 4
    assert f"writes the outputs: {floor:.2f}" in browser.texts("#size .hint")[0]


def test_each_chart_is_saved_as_a_sharp_and_opaque_picture(uniqbench, browser):
    browser.open(page_of(uniqbench, sweep()))
    downloads = {"behavior": "allow", "downloadPath": str(uniqbench.folder)}
    browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    for card in "calls", "memory", "size", "duplicates", "threads":
        width = browser.value(f"document.querySelector('#{card} canvas').width")
        browser.driver.find_element("css selector", f"#{card} .save").click()
        file = uniqbench.folder / f"uniqbench-{card}.png"
        WebDriverWait(file, timeout=60, poll_frequency=0.05).until(lambda file: file.exists())
        with Image.open(file) as image:
            assert image.width > 3 * width
            assert image.getchannel("A").getextrema() == (255, 255)
            pixels = {colour[:3] for _, colour in image.getcolors(1 << 20)}
        assert tuple(bytes.fromhex(browser.value("ui.styleOf('auto').colour")[1:])) in pixels
        assert browser.value(f"document.querySelector('#{card} canvas').width") == width


def test_filters_narrow_and_headings_sort(uniqbench, browser):
    browser.open(page_of(uniqbench, sweep()))
    assert len(browser.column("Backend")) == 24
    browser.pick("threads", "1")
    browser.pick("backend", "auto")
    assert browser.column("Backend") == ["auto"] * 6
    ascending = ["10.0 µs"] * 2 + ["1.00 ms"] * 2 + ["10.0 ms"] * 2
    browser.click("Time")
    assert browser.column("Time") == ascending
    browser.click("Time")
    assert browser.column("Time") == ascending[::-1]


def test_a_run_without_a_time_still_has_a_page(uniqbench, browser):
    browser.open(page_of(uniqbench, [made_up_cell("gpu_auto", status="unavailable", reason="why")]))
    assert browser.texts("h1") == ["No backend can be recommended."]
    assert browser.column("Route or reason") == ["unavailable: why"]


def test_a_long_table_comes_in_parts(uniqbench, browser):
    cells = [made_up_cell(name, 9, size=size) for size in range(10, 160) for name in "ab"]
    browser.open(page_of(uniqbench, cells))
    assert len(browser.column("Backend")) == 100
    browser.click("Show more")
    assert len(browser.column("Backend")) == 300


def all_pages(uniqbench, name):
    """Of a run, a comparison and a history, in which `auto` gets 2x slower on the fifth day."""
    for day in range(1, 9):
        cells = sweep(1 if day < 5 else 2, name)
        started = f"2026-01-0{day}T00:00:00Z"
        made_up_run(uniqbench.folder / f"runs/{day}", cells, started=started, config={"name": name})
    uniqbench("report", "runs/1", "--out", "run.html")
    uniqbench("compare", "runs/1", "runs/8", "--out", "compared", code=1)
    history = uniqbench("history", "runs", "--format", "html").stdout
    (uniqbench.folder / "history.html").write_text(history)
    return [uniqbench.folder / f for f in ("run.html", "compared/report.html", "history.html")]


def test_a_comparison_and_a_history_have_pages(uniqbench, browser):
    _, compared, history = all_pages(uniqbench, "simd_sort")
    browser.open(compared)
    assert browser.texts("h1") == ["Failed: 12 slower, 12 same."]
    browser.pick("verdict", "slower")
    assert browser.column("Change") == ["+100.0%"] * 12
    assert [x for x, _ in browser.chart("changes")[None]] == pytest.approx([100] * 12)
    browser.open(history)
    assert browser.texts("h1")[0].startswith("12 steps")
    assert [y for _, y in browser.chart("trend")["auto"]] == [10**4] * 4 + [2 * 10**4] * 4
    browser.pick("state", "steady")
    assert {name.split("/")[0] for name in browser.column("Cell")} == {"simd_sort"}


def test_a_flame_graph_shows_the_function_that_grew_and_zooms_in(uniqbench, browser):
    if "no permission" in " ".join(uniqbench(*explained_ab(uniqbench), code=1).stdout.split()):
        pytest.skip("this machine does not allow perf")
    browser.open(uniqbench.folder / "out/report.html", width=360)
    assert browser.texts("td.symbol")[0].startswith(NAME)
    assert browser.value("document.documentElement.scrollWidth") <= 360
    browser.click(NAME)
    assert browser.texts(".readout")[0].startswith(f"{NAME}: 0 to ")
    Select(browser.driver.find_element("css selector", "[id^=why] select")).select_by_index(1)
    assert NAME not in browser.texts(".flame button")


def test_markup_stays_text_and_each_page_fits_a_phone_in_the_dark(uniqbench, browser):
    for page in all_pages(uniqbench, MARKUP):
        browser.open(page, width=360, scheme="dark")
        assert any(MARKUP in text for text in browser.texts("#cells td"))
        assert browser.value("[document.images.length, window.broken]") == [0, None]
        assert browser.value("document.documentElement.scrollWidth") <= 360
        assert browser.value("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 26)"


def test_backends_of_any_name_look_different_and_the_same_on_each_page(uniqbench, browser):
    names = [f"backend_{i}" for i in range(30)]
    cells = [made_up_cell(name, 9 + i) for i, name in enumerate(names)]
    looks = {}
    for count in 8, 30:
        run = made_up_run(uniqbench.folder / f"run{count}", cells[:count])
        uniqbench("report", run, "--out", f"{count}.html")
        browser.open(uniqbench.folder / f"{count}.html")
        looks[count] = browser.value(f"{names[:count]}.map(ui.styleOf)")
    assert len({look["colour"] for look in looks[8]}) == 8
    colours = [bytes.fromhex(look["colour"][1:]) for look in looks[30]]
    assert min(math.dist(*pair) for pair in itertools.combinations(colours, 2)) > 25
    assert looks[8][0] == looks[30][0]
