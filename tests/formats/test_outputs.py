import json

import pytest
from matplotlib.figure import Figure

from acsnet_mm.errors import InputError
from acsnet_mm.evaluation import write_class_scores
from acsnet_mm.formats import write_detections
from acsnet_mm.formats.event_lists import write_events, write_webvtt
from acsnet_mm.formats.outputs import GENERATOR, check_outputs, is_own_output, write_result


@pytest.fixture
def found(localization):
    rows = [(0.5, 2.0, 'say "hi",\nthen go', 0.9), (3, 4, '=jump', 1e-6)]
    return [localization('a', rows), localization('b', [])]


def test_all_that_we_write_may_be_replaced(found, tmp_path):
    write_detections(tmp_path / 'a.json', {'a': found[0].events})
    write_detections(tmp_path / 'b.json', {}, simulated=True)
    write_class_scores(tmp_path / 'scores.json', {'a': {'jump': 0.5}})
    write_result(tmp_path / 'metrics.json', {'mAP': [0.5]})
    write_events(tmp_path / 'a.csv', found)
    write_webvtt(tmp_path / 'a.vtt', found)
    for kind, key in ('png', 'Software'), ('svg', 'Creator'), ('pdf', 'Creator'):
        Figure((1, 1)).savefig(tmp_path / f'a.{kind}', metadata={key: GENERATOR})
    paths = list(tmp_path.iterdir())
    assert len(paths) == 10 and [path for path in paths if not is_own_output(path)] == []
    check_outputs(paths)
    assert json.loads((tmp_path / 'metrics.json').read_text())['mAP'] == [0.5]


@pytest.mark.parametrize(
    ('name', 'content'),
    [
        ('metrics.json', b'{\n  "subset": "test",\n  "simulated": false,\n  "iou": []\n}'),
        ('reproduce.json', b'{"runs":[{"subset":"test","simulated":true}]}\n'),
        ('class_scores.json', b'{"results":{"a":{"jump":0.5}}}\n'),
    ],
)
def test_results_of_the_first_release_are_ours(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert is_own_output(tmp_path / name)


@pytest.mark.parametrize(
    ('name', 'content'),
    [
        ('labels.csv', b'video,labels\na.mp4,caf\xe9\n'),
        ('features.csv', b'1.0,1.0\n1.0,1.0\n'),
        ('resaved.csv', b'video,label,start,end,score\r\na,jump,0.5,2,0.9\r\n'),
        ('one_more.csv', b'video,label,start,end,score\r\n"a","jump",0.5,2.0,0.9\r\nb,,,,\r\n'),
        (
            'review.csv',
            b'video,label,start,end,score,verdict\r\n"a","jump",0.5,2.0,0.9,"wrong"\r\n',
        ),
        ('metrics.json', b'{"mine": 1}'),
        ('theirs.json', b'{"version": "VERSION 1.3", "external_data": {}, "results": {}}'),
        ('pseudo_labels_mmaction.json', b'{"a":{"annotations":[]}}'),
        ('film.vtt', b'WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nHello.\n'),
        ('index.html', b'<!doctype html>\n<p>Made with acsnet_mm</p>'),
    ],
)
def test_anything_else_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match='choose another name'):
        check_outputs([tmp_path / name])


def test_subtitles_of_one_video_among_several_are_kept(found, tmp_path):
    (theirs := tmp_path / 'film.b.vtt').write_text('WEBVTT\n\n00:01.000 --> 00:02.000\nHello.\n')
    with pytest.raises(InputError, match=r'film\.b\.vtt exists'):
        write_webvtt(tmp_path / 'film.vtt', found)
    assert list(tmp_path.iterdir()) == [theirs] and 'Hello' in theirs.read_text()


def test_an_empty_file_may_be_replaced_unless_it_is_an_input(tmp_path):
    (path := tmp_path / 'out.json').touch()
    check_outputs([path])
    with pytest.raises(InputError, match='an input'):
        check_outputs([path], [path])
