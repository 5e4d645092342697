"""The explorer as a reader meets it, in Chromium."""

import shutil
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import klondike_stats as ks
from klondike_stats.stats.intervals import Estimate, wilson
from klondike_stats.stats.streaks import standing
from klondike_stats.texts.language import language

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

NAME = "</script><img src=x onerror=alert(1)>\"'&amp; {figure} #a=b"
STUDY = """
sections = ["explorer"]
charts = []
deals = 300
[[play]]
rules = "draw3"
policies = ["classic", "odd.toml"]
draw = [3, 1]
passes = "unlimited,3"
[[play]]
rules = "vegas1"
policies = "classic"
"""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    (folder / "odd.toml").write_text(f"base = 'random'\nname = '''{NAME}'''")
    (folder / "study.toml").write_text(STUDY)
    return ks.study(folder / "study.toml", out=folder / "out", jobs=1, progress=False).parent


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.fail("These tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 320, "height": 640})


@pytest.fixture
def page(tab, report):
    """Freshly loaded. It must raise no error, and ask for no file but pages."""
    tab.goto("about:blank")
    asked, errors = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto((report / "explorer.html").as_uri())
    yield tab
    assert errors == []
    assert all(url.startswith("file:") and urlsplit(url).path.endswith(".html") for url in asked)


def row_of(report, rules, policy="classic"):
    return ks.tables(report)["games"].filter(rules=rules, policy=policy).row(0, named=True)


def figure_of(report, rules, policy="classic", lang="en"):
    return language(lang).estimate(Estimate.of(row_of(report, rules, policy), "win_rate"), "rate")


def choice_in(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def test_the_keyboard_changes_the_answer_the_chart_and_the_address(page, report):
    answer = page.get_by_role("status").first
    expect(answer).to_contain_text(figure_of(report, "draw3"))
    for key in ("Tab", "Tab", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.get_by_role("combobox", name="Cards a draw")).to_be_focused()
    expect(answer).to_contain_text(f"{figure_of(report, 'draw1')}. Draw 1. Based on 300 deals.")
    assert choice_in(page) == {
        "draw": "1",
        "passes": "unlimited",
        "scoring": "standard",
        "policy": "classic",
    }
    three = page.locator("#changes section", has_text="Passes allowed").locator("li").first
    expect(three).to_have_text(f"3 {figure_of(report, 'draw1 --passes 3')}")
    bar, track = (three.locator(name).bounding_box()["width"] for name in (".sure", ".track"))
    rate = row_of(report, "draw1 --passes 3")["win_rate"]
    assert bar / track == pytest.approx(rate, abs=0.002)
    page.reload()
    expect(answer).to_contain_text(figure_of(report, "draw1"))


def test_a_users_name_stays_text_also_in_the_address(page, report):
    page.goto(f"{page.url}#{urlencode({'passes': 3, 'policy': NAME})}")
    expect(page.locator("#answer strong")).to_contain_text(f"{NAME} wins")
    expect(page.locator("#answer")).to_contain_text(figure_of(report, "draw3 --passes 3", NAME))
    expect(page.locator("#changes [aria-current]").last).to_contain_text(NAME)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_an_app_sets_its_rules_and_what_was_not_played_is_said(page, report):
    answer, app = page.locator("#answer"), page.get_by_label("rules of an app")
    app.select_option(label="PySolFC, Vegas Klondike")
    net = language("en").estimate(Estimate.of(row_of(report, "vegas1"), "vegas_ev"), "money")
    expect(answer).to_contain_text(f"{figure_of(report, 'vegas1')}. Mean net a game: {net}.")
    expect(answer).not_to_contain_text("nearest")
    page.select_option("[name=passes]", "3")
    expect(answer).to_contain_text("nearest")
    expect(answer).to_contain_text(figure_of(report, "draw1 --passes 3"))
    expect(app).to_have_value("")
    page.goto((report / "explorer.html").as_uri() + "#draw=7")
    expect(answer).to_contain_text(figure_of(report, "draw3"))
    expect(answer).to_contain_text("nearest")


def test_trying_vegas_and_going_back_loses_no_choice(page, report):
    page.select_option("[name=draw]", "1")
    for scoring, rules in (("vegas", "vegas1"), ("standard", "draw1")):
        page.select_option("[name=scoring]", scoring)
        expect(page.locator("#answer")).to_contain_text(figure_of(report, rules))


@pytest.mark.parametrize("games", [154, 100_000])
def test_a_record_stands_where_the_command_would_put_it(page, report, games):
    rate = Estimate.of(row_of(report, "draw3"), "win_rate")
    page.get_by_label("Your games").fill(str(games))
    for side in ("below", "above"):
        level, beyond = round(rate.value * games), games * (side == "above")
        while abs(beyond - level) > 1:
            middle = (level + beyond) // 2
            is_beyond = standing(middle, games, rate, 0.95)["standing"] == side
            level, beyond = (level, middle) if is_beyond else (middle, beyond)
        for wins, place in ((level, "level"), (beyond, side)):
            page.get_by_label("Your wins").fill(str(wins))
            expect(page.locator(f"#standing .{place}")).to_contain_text("Simple bot")
    yours = language("en").estimate(wilson(wins, games), "rate")
    expect(page.locator("#ladder [aria-current]")).to_have_text(f"You {yours}")
    for wrong in (games + 1, -1, 1.5):
        page.get_by_label("Your wins").fill(str(wrong))
        expect(page.locator("#standing")).to_contain_text("no more wins than games")


def test_it_is_redrawn_in_ukrainian_from_tables_and_fits_a_phones_frame(page, report, tmp_path):
    ks.report(report, lang="uk", report_to="uk")
    host = tmp_path / "host.html"
    host.write_text('<iframe src="uk/explorer.html#draw=1" width="300"></iframe>')
    page.goto(host.as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#answer")).to_contain_text(figure_of(report, "draw1", lang="uk"))
    assert frame.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")


def test_with_scripts_off_it_is_a_table(browser, report):
    page = browser.new_page(java_script_enabled=False)
    page.goto((report / "explorer.html").as_uri())
    assert not page.locator("form").is_visible()
    rows = page.get_by_role("row").all_inner_texts()
    assert len(rows) == 1 + ks.tables(report)["games"].height
    assert rows[1].split("\t")[:3] == [figure_of(report, "draw3"), "Draw 3", "Unlimited"]
