import json
import shutil
import warnings
from collections import namedtuple
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from gensim_pmivec._cli.main import main

Outcome = namedtuple("Outcome", "status out err")


class Command:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line, *more):
        with pytest.raises(SystemExit) as ending, warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)  # as outside pytest, where the command prints them
            main([*line.split(), *map(str, more)])
        return Outcome(ending.value.code, *self._capsys.readouterr())

    def json(self, line, *more):
        status, out, err = self(line, *more, "--json")
        assert status == 0, err
        return json.loads(out)

    def refusal(self, line, *more):
        status, out, err = self(line, *more)
        assert status in (1, 2)
        assert out == ""
        [message] = err.splitlines()
        return message


@pytest.fixture(scope="session")
def _short_datapath(tmp_path_factory):
    """gensim's `datapath`, with 50 of the 19,544 analogies, which every evaluation and report would read."""
    name = "questions-words.txt"
    short = tmp_path_factory.mktemp("sets") / name
    short.write_text("".join(Path(datapath(name)).read_text().splitlines(True)[:51]))
    return lambda wanted: str(short) if wanted == name else datapath(wanted)


@pytest.fixture
def pmivec(capsys, tmp_path, monkeypatch, model, topics_file, _short_datapath):
    """The command, in a folder that holds topics.txt and its model, `saved`."""
    monkeypatch.setattr("gensim.test.utils.datapath", _short_datapath)
    monkeypatch.chdir(tmp_path)
    model.save("saved")
    return Command(capsys)


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, driven by Selenium. Its tests are skipped where either is missing."""
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # The sandbox refuses to run as root, as in a container. The pages need no network.
    for flag in "headless", "no-sandbox", "window-size=1400,1000", "host-resolver-rules=MAP * ~NOTFOUND":
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as result:
        yield result
