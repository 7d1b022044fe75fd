import shutil

import pytest

from acsnet_mm.report.html import write_report
from tests.video_files import LEVELS_A_SECOND, write_video

ROWS = [(3, 4, 'jump', 0.9), (1, 2, 'run', 0.6), (4.5, 5, 'jump', 0.2)]
#: The grey level in the middle of the frame that the player shows.
GREY = """() => {
  const pen = document.createElement('canvas').getContext('2d');
  pen.drawImage(document.querySelector('video'), 0, 0, 10, 10);
  return pen.getImageData(5, 5, 1, 1).data[1];
}"""


@pytest.fixture(scope='module')
def browser():
    playwright = pytest.importorskip('playwright.sync_api')
    if not (chromium := shutil.which('chromium')):
        pytest.skip('chromium is not on PATH')
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=['--allow-file-access-from-files']
        )


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. Any console error, dialog or request beyond the disk fails the test."""
    page, faults = browser.new_page(), []
    page.on('console', lambda message: faults.append(message.text))
    page.on('pageerror', lambda error: faults.append(error))
    page.on('dialog', lambda dialog: faults.append(dialog.message))
    page.on('request', lambda r: r.url.startswith(('file:', 'data:')) or faults.append(r.url))

    def open_report(*videos, **options):
        write_report(tmp_path / 'out' / 'report.html', videos, **options)
        page.goto((tmp_path / 'out' / 'report.html').as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def labels(page):
    return page.locator('#events td:first-child').all_text_contents()


def click_at(track, share):
    track.click(position=dict(x=share * track.bounding_box()['width'], y=5))


@pytest.mark.parametrize(
    ('name', 'start'), [('é #1?%.mp4', 0), ('a.mp4', 7), ('a.webm', 7), ('a.mkv', 7)]
)
def test_clicks_seek_the_player(show, localization, tmp_path, name, start):
    source = write_video(tmp_path / name, 5.5, start=start)
    page = show(localization('v', ROWS, 5.5, source=source))

    def second_on_screen():
        page.wait_for_function(
            '() => offset !== null && !goal && !player.seeking && player.readyState > 1'
        )
        return (page.evaluate(GREY) - 20) / LEVELS_A_SECOND

    assert second_on_screen() == pytest.approx(0, abs=0.2)
    page.locator('.bar[title*="0.900"]').click()
    assert second_on_screen() == pytest.approx(3, abs=0.2)
    page.locator('#events tr').nth(1).press('Enter')
    assert second_on_screen() == pytest.approx(1, abs=0.2)
    click_at(page.locator('canvas.track').first, 0.8)
    assert second_on_screen() == pytest.approx(4.4, abs=0.2)
    assert page.inner_text('#readout').startswith('0:04.4 · foreground 1.00 · action 0.76')


def test_filters(show, localization):
    page = show(localization('one', ROWS, truth=ROWS), localization('two', [(0, 1, 'fall', -0.3)]))
    assert (labels(page), page.inner_text('#summary')) == (
        ['jump', 'run', 'jump'],
        '4 events in 2 videos',
    )
    assert page.locator('#player').is_hidden()
    page.select_option('#order', 'time')
    assert labels(page) == ['run', 'jump', 'jump']
    page.fill('#score', '0.6')
    assert labels(page) == ['run', 'jump']
    page.select_option('#class', label='jump')
    assert [page.locator(f'.bar.{kind}').count() for kind in ('detection', 'truth')] == [1, 2]
    page.fill('#score', '-0.3')
    page.select_option('#class', label='fall')
    assert (page.inner_text('#name'), labels(page)) == ('two', ['fall'])
    page.fill('#search', 'ONE')
    assert page.locator('#nothing').is_visible()


def test_names_stay_text(show, localization):
    text = '</script><img src=x onerror=alert(1)><!-- {{ 1 }} \u2028"'
    page = show(localization(text, [(1, 2, text, 0.5)]), title=text, note=text)
    for selector in 'h1', '.note', '#name', '#events td':
        assert page.locator(selector).first.text_content() == text
    assert page.locator('img').count() == 0


def test_200_videos_and_a_day_of_ranked_detections(show, localization, tmp_path):
    rows = [(17 * i, 17 * i + 9, f'class {i % 6}', 1 - i / 5000) for i in range(5000)]
    videos = [localization(f'video {i}', ROWS * 20, 200) for i in range(200)]
    page = show(*videos, localization('day', rows, 86400))
    assert (tmp_path / 'out' / 'report.html').stat().st_size < 1.5e6
    page.get_by_role('button', name='day').click()
    assert '4,600 weaker' in page.inner_text('#omitted')
    assert page.locator('*').count() < 3000
    page.click('#more')
    assert len(labels(page)) == 200

    track = page.locator('canvas.track').first
    track.scroll_into_view_if_needed()
    box = track.bounding_box()
    page.mouse.move(box['x'] + 0.90 * box['width'], box['y'] + 5)
    page.mouse.down()
    page.mouse.move(box['x'] + 0.95 * box['width'], box['y'] + 5)
    page.mouse.up()
    assert page.inner_text('#omitted') == ''
    assert page.locator('.bar').count() == pytest.approx(0.05 * 86400 / 17, abs=10)
