import shutil

import pytest

from acsnet_mm.report.html import write_report

LOCAL = ('file:', 'data:', 'blob:')


@pytest.fixture(scope='module')
def tab():
    """One page for all tests of a module, as a new one is slow. Each report has its own storage."""
    playwright = pytest.importorskip('playwright.sync_api')
    if not (chromium := shutil.which('chromium')):
        pytest.skip('chromium is not on PATH')
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium, args=['--allow-file-access-from-files']
        )
        page, faults = browser.new_page(), []
        page.on('console', lambda message: faults.append(message.text))
        page.on('pageerror', lambda error: faults.append(error))
        page.on('dialog', lambda dialog: faults.append(dialog.message))
        page.on('request', lambda r: r.url.startswith(LOCAL) or faults.append(r.url))
        yield page, faults


@pytest.fixture
def show(tab, tmp_path):
    """Write a report, and open it. Any console error, dialog or request beyond the disk fails."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size(dict(width=1100, height=720))

    def open_report(*videos, **options):
        if videos:  # or else a command has written it
            write_report(tmp_path / 'out' / 'report.html', videos, **options)
        page.goto((tmp_path / 'out' / 'report.html').as_uri())
        return page

    yield open_report
    assert faults == []
