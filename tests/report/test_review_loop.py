"""Predict, correct in the page, save and train again, on real videos of falls (UR Fall)."""

import csv
from pathlib import Path

from acsnet_mm.cli import main
from acsnet_mm.formats import read_detections
from tests.report.pages import choose_class, labels, press, save
from tests.video_files import save_tiny_model

FALL, OTHER = '<img src=x onerror=alert(1)>', '=SUM(1+2)'
#: The sheet gives this video the wrong label. Its fall lasts from 1.3 to 2.3 s.
MISLABELLED = 'fall-02-cam0'


def acsnet(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def train_and_predict(run, *options):
    where = '--data-root', 'data', '--work-dir', run
    acsnet('train', 'acsnet_plus', *where, '--seed', 0, '--no-validate', *options)
    acsnet('predict', run, 'data', '--out', f'{run}.json', '--report', 'out/report.html')
    return read_detections(f'{run}.json')[MISLABELLED]


def test_a_corrected_mistake_is_gone_after_training_again(real_data, show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheet = {f'fall-{i:02}-cam0': FALL for i in range(2, 8)}
    sheet |= {f'adl-{i:02}-cam0': OTHER for i in range(1, 5)} | {MISLABELLED: OTHER}
    with Path('labels.csv').open('w', newline='') as file:
        csv.writer(file).writerows([('video', 'label'), *sheet.items()])
    videos = [real_data / 'urfall' / 'videos' / f'{name}.mp4' for name in sheet]
    model = save_tiny_model(tmp_path / 'model')
    acsnet('extract', *videos, '--labels', 'labels.csv', '--out', 'data', '--rgb', model)
    assert OTHER in train_and_predict('first').labels

    page = show()
    page.fill('#search', MISLABELLED)
    press(page, 'Enter' + ' ArrowRight' * 13)
    choose_class(page, 'a', '<img')
    press(page, 'ArrowRight ' * 10 + 'e')
    page.locator('#events tr', has_text=OTHER).first.click()
    press(page, 'x m')
    review = save(page, 'review.csv')
    assert f'"\'{OTHER}"' in review.read_text('utf-8')

    found = train_and_predict('second', '--review', review)
    assert set(found.labels) == {FALL}
    start, end = found.segments[0]
    assert start < 1.8 < end
    page = show()
    page.get_by_role('button', name=MISLABELLED).click()
    assert FALL in labels(page) and page.locator('img').count() == 0
