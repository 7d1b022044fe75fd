import os
from pathlib import Path

import pytest


@pytest.fixture(scope='session')
def real_data():
    """The folder of third-party annotations, detections, features and videos."""
    folder = os.environ.get('ACSNET_TEST_DATA')
    if not folder:
        pytest.skip('ACSNET_TEST_DATA is not set')
    return Path(folder).resolve()
