import sys

import pytest


@pytest.fixture(autouse=True)
def _skip_workbooks_on_python_3_10(request):
    if sys.version_info < (3, 11) and any(x in request.node.name for x in ('xlsx', 'workbook')):
        pytest.skip('reading workbooks needs Python 3.11')
