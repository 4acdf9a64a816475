"""A reader's main path in stock Firefox, which Playwright cannot drive."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture
def firefox(tmp_path):
    if not PROGRAM:
        pytest.skip("Firefox is not on the PATH.")
    log = str(tmp_path / "gecko.log")
    driver = Marionette(app="fxdesktop", bin=PROGRAM, port=0, headless=True, gecko_log=log)
    driver.start_session()
    driver.timeout.implicit = 120
    yield driver
    driver.cleanup()


def test_search_check_reload_and_open_a_solution(firefox, home):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    firefox.navigate(f"{home}search.html?q=7E2")
    find("#search-results a").click()
    find("[id='7e2'] .rs-copy")
    find(".rs-check input").send_keys("0,61" + Keys.ENTER)
    firefox.refresh()
    assert "agrees" in find("output[data-verdict=agrees]").text
    assert find("[id='7e2'] mjx-container").is_displayed()
    find("[id='7h1-solution'] > summary").click()
    firefox.execute_script("document.querySelector('.rs-figure').scrollIntoView()")
    Wait(firefox, 120).until(lambda _: find(".rs-drawn path.js-line").rect["width"] > 50)
