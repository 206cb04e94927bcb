import base64
import csv
import json
import math
import shutil
from xml.etree import ElementTree

import pytest
from ruamel.yaml import YAML

import annealer
from studies import Lottery, column, small
from toys import at

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # in study.png, for want of a font

LABELS = ["=1+1", "<img src=x onerror=alert(1)>", "[bold]$\\frac$\x1b[31m", "_東京" + "long" * 30]
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    variants = {label: {"schedule": at(10.0 * k)} for k, label in enumerate(LABELS)}
    small(variants=variants, grid={"steps": [10, 200]}, success=-60, runs=12, out=folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
        yield browser
        browser.close()


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_in_a_browser(browser, saved, width):
    page, requests, errors = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(address := (saved / "report.html").as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not errors
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.inner_text("#verdict").startswith("'=1+1, steps=200' is the best")
    assert page.locator("#verdict").bounding_box()["y"] < 200
    assert f"{LABELS[1]}, steps=10" in page.locator("tbody th").all_inner_texts()
    assert YAML(typ="safe").load(page.inner_text("#yaml"))["stop"] == {"steps": 200}
    assert page.locator("figcaption").all_inner_texts() == [
        "Success rate against steps",
        "Median best energy against steps",
        "Best energy against steps",
        "Spread of the best energy",
        "Best energy against time",
        "Share of runs on target against time",
        "Temperature",
        "Acceptance rate",
    ]
    images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.width])")
    assert len(images) == 8
    assert all(natural > 0 and 300 <= shown <= width for natural, shown in images)
    page.close()


def test_labels_stay_text_in_charts(saved):
    sources = (saved / "report.html").read_text().split('src="data:image/svg+xml;base64,')[1:]
    charts = [ElementTree.fromstring(base64.b64decode(s.partition('"')[0])) for s in sources]
    texts = {text.strip() for text in charts[0].itertext()}
    assert {LABELS[0], LABELS[1], "[bold]$\\frac$\\x1b[31m"} <= texts
    assert any(text.startswith("_東京") for text in texts)


def test_labels_stay_text_in_the_csv_the_terminal_and_notebooks(saved):
    study = annealer.load(saved)
    with (saved / "runs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 96
    assert (rows[0]["variant"], rows[0]["grid.steps"]) == ("'=1+1, steps=10", "10")
    assert [float(row["energy"]) for row in rows] == column(study, "energy")
    assert "[bold]$\\frac$\\x1b[31m" in repr(study)
    assert "\x1b" not in repr(study)
    assert "<img" not in study._repr_html_()


def test_infinite_energies_and_failures_can_be_shown():
    class Forbidden(Lottery):
        def energy(self, state):
            return math.inf if state[0] > self.shift else state[0]

    class Unready(annealer.Schedule):
        pass

    variants = {"some": {}, "all": {"problem.shift": -9}, "broken": {"schedule": Unready()}}
    study = small(Forbidden(), variants=variants, schedule=at(0))
    assert json.loads(study.to_json())["variants"][1]["median"] is None
    assert "inf" in repr(study)
    assert study.to_html().count("<img") == 6


def test_the_command_and_the_winners_yaml(cli, tmp_path):
    (tmp_path / "study.yaml").write_text(
        "problem: {type: potential, step: 0.5}\nstop: {steps: 200}\nruns: 10\njudge: final\n"
        "success: 1.2\ngrid: {schedule.temperature: [0, 100]}\nschedule: constant\n"
    )
    answer = json.loads(cli("compare", "study.yaml", "--seed", 1, "--interpret", "--json").stdout)
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]
    cold, hot = answer["variants"]
    assert (answer["format"], answer["winner"]) == (1, "temperature=0")
    assert (cold["name"], cold["runs"], cold["success_rate"]) == ("temperature=0", 10, 1)
    assert cold["median"] < hot["interval"][0] <= hot["median"] <= hot["interval"][1]

    study = annealer.compare(tmp_path / "study.yaml", seed=1, interpret=True)
    (tmp_path / "winner.yaml").write_text(study.to_yaml())
    result = annealer.solve(tmp_path / "winner.yaml", seed=1, interpret=True)
    assert result.final_energy == column(study, "final_energy")[0]


def test_the_command_shows_a_stored_study_and_its_failures(cli, examples):
    shown = cli("compare", examples.parent / "tests/fixtures/study-1", code=1).stdout
    assert "'cold' is the best" in shown
    assert "All instances" in shown
    assert "failed" in shown
