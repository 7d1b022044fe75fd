"""Giving verdicts in the report, and the file that holds them."""

import csv
from dataclasses import replace

import pytest

from acsnet_mm.formats import read_reviews
from tests.report.pages import ROWS, SECOND_VERDICTS, choose_class, drag, labels, press, save
from tests.video_files import noise_frame, write_video

HTML, FORMULA = '<img src=x onerror=alert(1)>', '=SUM(1,"2")'


@pytest.fixture
def saved(tmp_path):
    """The rows of the file that a page saves."""

    def rows(page):
        with save(page, tmp_path / 'review.csv').open(encoding='utf-8-sig', newline='') as file:
            header, *cells = csv.reader(file)
        assert header == ['video', 'label', 'start', 'end', 'verdict']
        return [' '.join(filter(None, row)) for row in cells]

    return rows


def load(page, text):
    page.evaluate("explain('message', '')")
    page.set_input_files('#file', dict(name='a.csv', mimeType='text/csv', buffer=text))
    return page.wait_for_selector('#message').inner_text()


def test_every_verdict_by_keyboard_with_undo_and_reload(show, localization, saved):
    page = show(localization('one', ROWS), localization('two', []))
    press(page, 'j c ArrowRight s j x j')
    choose_class(page, 'l', 'ru')
    press(page, 'Shift+J Shift+ArrowRight')
    choose_class(page, 'a', 'new class')
    press(page, 'Shift+ArrowRight e m')
    expected = [
        *('one jump 3.1 4 correct', 'one run 1 2 wrong'),
        *('one jump 4.5 5 wrong', 'one run 4.5 5 correct'),
        *('two new class 2 4 correct', 'two complete'),
    ]
    assert 'not saved' in page.inner_text('#progress')
    assert saved(page) == expected and 'not saved' not in page.inner_text('#progress')
    press(page, 'z z z z')
    assert page.inner_text('#name') == 'one' and saved(page) == expected[:2]
    press(page, 'Shift+Z Shift+Z Shift+Z Control+Shift+Z')
    page.reload()
    assert saved(page) == expected
    press(page, 'Shift+K j j Delete')
    assert saved(page) == expected[:1] + expected[2:]


def test_dragging_an_end_and_changing_ones_mind(show, localization, saved):
    page = show(localization('v', ROWS))
    page.click('.bar[title*="0.900"]')
    second = page.locator('#axis').bounding_box()['width'] / 6
    drag(page, page.locator('.handle.start'), 0.5, -2.5 * second)
    _, label, start, end, verdict = saved(page)[0].split()
    assert (label, float(start), end, verdict) == (
        'jump',
        pytest.approx(0.5, abs=0.02),
        '4',
        'correct',
    )
    page.reload()
    assert labels(page) == ['jump', 'run', 'jump']  # it has moved, and left no copy behind
    press(page, 'j x')
    assert saved(page) == ['v jump 3 4 wrong']
    choose_class(page, 'l', 'run')
    choose_class(page, 'l', 'jump')
    assert saved(page) == ['v jump 3 4 correct'] and labels(page) == ['jump', 'run', 'jump']


def test_the_queue_follows_the_questions_of_all_videos(show, localization, saved):
    def asking(name, questions):
        return replace(localization(name, ROWS), questions=localization('', questions).events)

    one = asking('one', [(1, 2, 'run', 5), (0, 0.5, 'fall', 9)])
    page = show(one, asking('two', [(3, 4, 'jump', 7), (1, 2, 'run', 1)]))
    press(page, 'n')
    assert 'not detected' in page.inner_text('#chosen') and labels(page)[-1] == 'fall'
    press(page, 'c n x c x')  # the second question is passed over, and comes back last
    assert saved(page) == [
        *('one fall 0 0.5 correct', 'one run 1 2 wrong'),
        *('two run 1 2 correct', 'two jump 3 4 wrong'),
    ]
    assert page.inner_text('#progress').startswith('0 questions')


def test_without_questions_the_least_certain_detections_come_first(show, localization, saved):
    page = show(localization('one', ROWS), localization('two', [(0, 1, 'fall', 0.4)]))
    press(page, 'n x c')
    assert saved(page) == ['one jump 4.5 5 wrong', 'two fall 0 1 correct']
    assert page.inner_text('#chosen').startswith('run')


def test_a_file_loads_as_it_was_saved_and_text_stays_text(show, localization, saved, tmp_path):
    page = show(localization('-é, "v"', [(1, 2, HTML, 0.9), (3, 4, FORMULA, 0.5)]))
    press(page, 'j c j x m')
    rows = saved(page)
    name = '\'-é, "v"'
    assert rows == [
        f'{name} {HTML} 1 2 correct',
        f"{name} '{FORMULA} 3 4 wrong",
        f'{name} complete',
    ]
    review = read_reviews([tmp_path / 'review.csv'])['-é, "v"']
    assert ([*review.correct.labels, *review.wrong.labels], review.complete) == (
        [HTML, FORMULA],
        True,
    )
    press(page, 'z z z')
    assert 'Loaded 3' in load(page, (tmp_path / 'review.csv').read_bytes())
    assert labels(page) == [HTML, FORMULA] and saved(page) == rows


def test_another_recording_of_the_same_name_and_length_has_no_verdicts(
    show, localization, saved, tmp_path
):
    video = localization('cam', [(1, 2, 'hop', 0.9)], source=write_video(tmp_path / 'cam.mp4', 1))
    press(show(video), 'j c')
    assert len(saved(show(video))) == 1
    write_video(tmp_path / 'cam.mp4', 1, draw=noise_frame)
    assert show(video).evaluate('allVerdicts()') == []


def test_a_spreadsheets_file_is_merged_and_a_bad_one_changes_nothing(show, localization, saved):
    page = show(localization('v', ROWS))
    press(page, 'j c j c')
    text = 'Title\n\nVerdict;Video;Label;Start;End;Note\nWrong;v.MP4;jump;3,1;4;\n;;\n'
    text += ';v;run;0;1;unsure\ncomplete;other\n'
    assert '1 of them are about other videos' in load(page, text.encode())
    expected = ['v run 1 2 correct', 'v jump 3.1 4 wrong', 'other complete']
    header = b'video,label,start,end,verdict\nv,run,0,1,correct\n'
    for bad, cause in [
        (b'video,label,start,end,score', 'needs the columns'),
        (header + b'v,run,2,1,correct', 'row 3: "2" and "1"'),
        (header + b'v,run,1,2,maybe', 'row 3: the verdict'),
        (header + b'v,caf\xe9,1,2,wrong', 'UTF-8'),
    ]:
        assert cause in load(page, bad)
    page.reload()
    assert saved(page) == expected


def test_verdicts_outlive_the_report_but_not_their_video(show, localization, saved):
    page = show(localization('one', ROWS), localization('two', ROWS))
    press(page, 'j c Shift+J j c')
    show(localization('one', [(3.1, 4, 'jump', 0.5)]), localization('two', ROWS, duration=9))
    assert saved(page) == ['one jump 3 4 correct'] and labels(page) == ['jump']


def test_a_loaded_verdict_replaces_what_it_judges_again(show, localization, saved):
    names = [f'v{number}' for number in range(len(SECOND_VERDICTS))]
    page = show(*(localization(name, [], duration=9) for name in names))
    for column, verdict in enumerate(['correct', 'wrong']):
        rows = (
            f'{x},hop,{each[column]},{verdict}'
            for x, each in zip(names, SECOND_VERDICTS, strict=True)
        )
        load(page, '\n'.join(['video,label,start,end,verdict', *rows]).encode())
    stayed = [row.split()[0] for row in saved(page) if row.endswith('correct')]
    assert stayed == [x for x, (*_, stays) in zip(names, SECOND_VERDICTS, strict=True) if stays]


def test_verdicts_stay_while_a_recording_and_its_folder_grow(show, localization, saved):
    page = show(replace(localization('cam', ROWS), flags=('partial',)))
    press(page, 'j c')
    load(page, b'video,label,start,end,verdict\nb,run,1,2,wrong\nz,run,1,2,wrong')
    expected = ['b run 1 2 wrong', 'cam jump 3 4 correct', 'z run 1 2 wrong']
    grown = localization('b', ROWS), localization('cam', ROWS, duration=9)
    assert saved(show(*grown)) == expected
    press(page, 'j j Delete Shift+J j Delete')
    page.reload()
    assert saved(page) == expected[2:]
