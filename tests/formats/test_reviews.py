import json

import pytest

from acsnet_mm import InputError
from acsnet_mm.cli import main
from acsnet_mm.formats import read_reviews, write_detections
from acsnet_mm.structures import Events
from tests.report.pages import SECOND_VERDICTS

REVIEW = """video,label,start,end,verdict
"'=a","'@hop",1.5,4,correct
"'=a",spin,8,12,correct
"'=a",spin,8.000,12.000,Wrong
"'=a",spin,20,22,
b,hop,6,6,correct
b.mp4,,,,complete
quiet,,,,complete
"""
EXPECTED = {
    '=a': ([('@hop', 1.5, 4)], [('spin', 8, 12)], False),
    'b': ([('hop', 6, 6)], [], True),
    'quiet': ([], [], True),
}


def rows(events):
    return [(x, *span) for x, span in zip(events.labels, events.segments.tolist(), strict=True)]


def read(tmp_path, *texts):
    paths = [tmp_path / f'review{i}.csv' for i in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, 'utf-8-sig')
    return {k: (rows(x.correct), rows(x.wrong), x.complete) for k, x in read_reviews(paths).items()}


@pytest.mark.parametrize(
    'text',
    [
        REVIEW,
        'Checked on Monday\n\n' + REVIEW.replace('\n', '\r\n'),
        REVIEW.replace(',', ';').replace('1.5', '1,5').replace('.000', '').replace('"', ''),
    ],
)
def test_a_review_as_spreadsheets_save_it(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(('earlier', 'later', 'stays'), SECOND_VERDICTS)
def test_a_later_verdict_replaces_what_it_judges_again(tmp_path, earlier, later, stays):
    files = (
        f'video,label,start,end,verdict\na,hop,{x}\n'
        for x in (f'{earlier},correct', f'{later},wrong')
    )
    assert bool(read(tmp_path, *files)['a'][0]) == stays


def test_a_later_file_judges_the_same_events_again(tmp_path):
    later = "video,label,start,end,verdict\n'=a,'@hop,1.4,4.2,wrong\n'=a,Spin,8,11,correct\n"
    assert read(tmp_path, REVIEW, later + 'b,hop,9,10,correct\n') == EXPECTED | {
        '=a': ([('Spin', 8, 11)], [('@hop', 1.4, 4.2)], False),
        'b': ([('hop', 6, 6), ('hop', 9, 10)], [], True),
    }


@pytest.mark.parametrize(
    ('row', 'cause'),
    [
        ('a,hop,1,2,yes', "the verdict 'yes' is none of"),
        ('a,hop,,,wrong', 'needs a label, a start and an end'),
        ('a,hop,1,2,complete', 'whole video'),
        (',hop,1,2,correct', 'no video is named'),
        ('a,hop,3,2,correct', 'ends before it starts'),
    ],
)
def test_an_unclear_verdict_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f'review0.csv: line 2: .*{cause}'):
        read(tmp_path, f'video,label,start,end,verdict\n{row}\n')


def test_eval_scores_the_complete_videos_only(tmp_path, capsys):
    review, found = tmp_path / 'review.csv', tmp_path / 'found.csv'
    review.write_text(REVIEW + 'b,hop,20,30,wrong\n')
    found.write_text('video,label,start,end,score\n=a,hop,1,2,9\nquiet,hop,1,2,2\nb,hop,5,7,1\n')
    assert main(['eval', str(review), str(found), '--json']) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result['num_videos'], result['num_instances'], result['average_mAP']) == (2, 1, 0.5)
    review.write_text(REVIEW.replace('complete', ''))
    assert main(['eval', str(review), str(found)]) == 1
    assert 'marks no video as complete' in capsys.readouterr().err


def test_eval_does_not_blame_a_model_for_videos_that_it_never_saw(tmp_path, capsys):
    review, found = tmp_path / 'review.csv', tmp_path / 'found.json'
    review.write_text(REVIEW)
    write_detections(found, dict(b=Events.from_rows([('hop', 5, 7)])))
    assert main(['eval', str(review), str(found)]) == 1
    error = capsys.readouterr().err
    assert 'was not run on these reviewed videos: quiet' in error and 'subset' not in error
    found.write_text(json.dumps(json.loads(found.read_text()), indent=1))  # as another program's
    assert main(['eval', str(review), str(found)]) == 0
    assert 'do not name 1 video, whose events count as missed (quiet)' in capsys.readouterr().out
