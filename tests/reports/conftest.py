import pytest

import klondike_stats as ks
from tests.helpers import REPORT_DEALS, ROOT


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    ks.study(ROOT / "experiments/overview.toml", deals=REPORT_DEALS, out=folder, progress=False)
    return folder


@pytest.fixture(scope="session")
def tables(results):
    return ks.tables(results / "report")
