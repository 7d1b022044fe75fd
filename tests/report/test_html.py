"""Looking through a report. Reviewing it is in test_review.py."""

from dataclasses import replace

import pytest

from acsnet_mm.formats.outputs import is_own_output
from tests.report.pages import ROWS, drag, labels, press
from tests.video_files import LEVELS_A_SECOND, write_video

#: The grey level in the middle of the frame that the player shows.
GREY = """() => {
  const pen = document.createElement('canvas').getContext('2d');
  pen.drawImage(document.querySelector('video'), 0, 0, 10, 10);
  return pen.getImageData(5, 5, 1, 1).data[1];
}"""


def view(page):
    return page.evaluate('[timeline.start, timeline.start + timeline.span]')


def wait_until_still(page):
    page.wait_for_function("""() => {
      const {offset, goal, screen} = player;
      return offset !== null && !goal && screen.paused && !screen.seeking && screen.readyState > 1;
    }""")


@pytest.mark.parametrize(
    ('name', 'start'), [('é #1?%.mp4', 0), ('a.mp4', 7), ('a.webm', 7), ('a.mkv', 7)]
)
def test_a_click_seeks_and_an_event_plays_to_its_end(show, localization, tmp_path, name, start):
    source = write_video(tmp_path / name, 5.5, start=start)
    page = show(localization('v', [(3, 3.4, 'jump', 0.9)], 5.5, source=source))

    def second_on_screen():
        wait_until_still(page)
        return (page.evaluate(GREY) - 20) / LEVELS_A_SECOND

    assert second_on_screen() == pytest.approx(0, abs=0.2)
    drag(page, page.locator('canvas.track').first, 0.8, 9)  # a click that slips
    assert second_on_screen() == pytest.approx(4.4, abs=0.2) and view(page) == [0, 5.5]
    assert page.inner_text('#readout').startswith('0:04.4 · foreground 1.00 · action 0.76')
    page.click('.bar')
    assert second_on_screen() == pytest.approx(3.4, abs=0.15)
    assert page.locator('.bar.selected').count() == page.locator('tr.selected').count() == 1


def test_the_view_stays_where_it_is_put(show, localization, tmp_path):
    page = show(localization('v', ROWS, 5.5, source=write_video(tmp_path / 'a.mp4', 5.5)))
    wait_until_still(page)
    press(page, '+ + + . . . .')
    zoomed = view(page)
    press(page, '+ Space')
    page.wait_for_function('() => timeline.time > 0.3')
    assert view(page) == zoomed == pytest.approx([4.25, 5.25])
    page.click('#events tr:nth-child(2)')
    assert view(page)[0] <= 1 and view(page)[1] >= 2


def test_filters_say_what_they_hide_and_live_in_the_address(show, localization):
    page = show(localization('one', ROWS), localization('two', [(0, 1, 'fall', -0.3)]))
    assert page.inner_text('#summary') == '4 events in 2 videos'
    page.select_option('#order', 'time')
    assert labels(page) == ['run', 'jump', 'jump']
    page.fill('#score', '0.6')
    assert page.inner_text('#summary') == '2 events in 1 of 2 videos'
    page.select_option('#class', 'jump')
    page.reload()
    assert labels(page) == ['jump'] and 'hide 2 events' in page.inner_text('#no-events')
    page.goto('about:blank')
    page.go_back()
    assert labels(page) == ['jump'] and page.input_value('#order') == 'time'
    page.click('#unfilter')
    page.get_by_role('button', name='two').click()
    page.reload()
    assert labels(page) == ['fall']
    page.go_back()
    assert page.inner_text('#name') == 'one' and len(labels(page)) == 3


def test_search_forgives_spelling_and_keeps_the_video(show, localization):
    page = show(*(localization(name, ROWS) for name in ['Été', 'women_long_jump', 'tennis26']))
    for query, name in {
        'long jump': 'women_long_jump',
        'women ': 'women_long_jump',
        'ete': 'Été',
        'tennis26.mp4': 'tennis26',
    }.items():
        page.fill('#search', query)
        assert page.locator('#videos .name:visible').all_text_contents() == [name]
        assert page.inner_text('#name') == 'Été'
    page.keyboard.press('Enter')
    assert page.inner_text('#name') == 'tennis26'


def test_what_is_missing_is_explained(show, localization, tmp_path):
    gone = localization('gone', [], source=tmp_path / 'gone.mp4')
    curves = dict(my_curve=gone.curves['action'])
    page = show(localization('v', []), replace(gone, curves=curves, flags=('partial',)))
    assert is_own_output(tmp_path / 'out' / 'report.html')
    assert 'found no event' in page.inner_text('#no-events')
    assert 'not known' in page.inner_text('#unlinked') and page.is_hidden('#player')
    press(page, 'Shift+J')
    assert 'gone.mp4 was not found' in page.inner_text('#unlinked')
    assert 'only a part' in page.inner_text('#flags') and 'My curve' in page.inner_text('#rows')


def test_hits_misses_and_false_alarms(show, localization):
    truth = [(3.1, 4, 'jump', 1), (1.5, 1.5, 'run', 1), (0, 1, 'jump', 1)]
    page = show(localization('v', [*ROWS, (3, 4.1, 'jump', 0.1)], truth=truth))
    assert page.locator('.outcome').all_text_contents() == [
        *('hit, true 0:03.1 to 0:04.0', 'hit, true at 0:01.5'),
        *('false alarm', 'false alarm', 'miss'),
    ]
    page.fill('#score', '0.7')
    assert page.inner_text('#count') == '1 hit, 0 false alarms, 2 misses at IoU 0.5'
    assert page.locator('.bar.truth[data-outcome=miss]').count() == 2


def test_on_a_phone_the_player_and_the_buttons_stay_in_sight(show, localization, tmp_path):
    rows = [
        (i / 5, i / 5 + 0.2, f'a class with a very long name, number {i}', 1) for i in range(20)
    ]
    video = localization('v' * 90, rows, source=write_video(tmp_path / 'a.mp4', 0.2))
    page = show(video, localization('other', []))
    page.set_viewport_size(dict(width=360, height=700))
    page.click('#events tr:nth-child(15)')
    assert page.evaluate('document.documentElement.scrollWidth') == 360
    for selector in '#player', '#correct':
        box = page.locator(selector).bounding_box()
        assert 0 <= box['y'] <= 700 - box['height']
    assert page.locator('.bar').count() == 20
    page.select_option('#video-menu', label='other')
    assert page.inner_text('#name') == 'other'


def test_names_stay_text(show, localization):
    text = '</script><img src=x onerror=alert(1)><!-- {{ 1 }} \u2028"'
    page = show(localization(text, [(1, 2, text, 0.5)]), title=text, note=text)
    press(page, 'j l')
    for selector in 'h1', '.note', '#name', '#events td', '#chosen .dot', '#chooser button':
        assert page.locator(selector).first.text_content() == text
    assert page.locator('img').count() == 0


def test_200_videos_and_a_day_of_ranked_detections(show, localization, tmp_path):
    rows = [(17 * i, 17 * i + 9, f'class {i % 116}', 1 - i / 5000) for i in range(5000)]
    videos = [localization(f'video {i}', ROWS * 20, 200) for i in range(200)]
    page = show(*videos, localization('day', rows, 86400))
    assert (tmp_path / 'out' / 'report.html').stat().st_size < 1.5e6
    page.evaluate("$('table').scrollTop = 500")
    page.get_by_role('button', name='day').click()
    assert page.evaluate("$('table').scrollTop") == 0
    assert '4,600 more' in page.inner_text('#omitted') and page.locator('*').count() < 3000
    page.click('#more')
    assert len(labels(page)) == 200

    for _ in range(2):
        drag(page, page.locator('#axis'), 0.8, 40)
    start, end = view(page)
    in_view = [row for row in rows if row[1] >= start and row[0] <= end]
    assert page.is_hidden('#omitted') and page.locator('.bar').count() == len(in_view) > 5
