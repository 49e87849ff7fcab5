"""The page works in a second engine."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.browser.programs import program


@pytest.fixture
def firefox(tmp_path):
    driver = Marionette(
        bin=program("firefox-esr", "firefox"),
        headless=True,
        port=0,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path),
    )
    driver.start_session()
    yield driver
    driver.cleanup()


def test_the_page_loads_sorts_and_draws(firefox, address):
    def names():
        found = firefox.find_elements(By.CSS_SELECTOR, "#mask details[open] [data-row] .name")
        return [name.text for name in found]

    firefox.navigate(address)
    Wait(firefox, 30).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, "html.live"))
    assert names()[:2] == ["smooth", "sharp_twin"]
    firefox.find_element(By.XPATH, "//*[@id='mask']//details[@open]//button[starts-with(., 'H-FA')]").click()
    assert names()[:3] == ["sharp", "sharp_twin", "smooth"]
    firefox.find_element(By.CSS_SELECTOR, ".finding > summary").click()
    assert len(firefox.find_elements(By.CSS_SELECTOR, ".finding[open] figure svg")) == 2
