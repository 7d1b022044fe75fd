import logging
import unicodedata

import pytest

from acsnet_mm import InputError
from acsnet_mm.formats import match_names, read_ground_truth, read_reviews, subset_role


def wide(text):
    return ''.join(chr(ord(x) + 0xFEE0) if x != ' ' else '\u3000' for x in text)


CLEAN = """video,labels,start,end,subset
day 1/café.mp4,plongée,1.5,75.25,train
day 1/café.mp4,high kick,3600,3725,train
007,high kick|plongée,,,train
quiet.avi,,,,test
b.mp4,plongée,0,2,test
"""
EXPECTED = [
    (
        'day 1/café.mp4',
        'train',
        ('high kick', 'plongée'),
        (['plongée', 'high kick'], [[1.5, 75.25], [3600, 3725]]),
    ),
    ('007', 'train', ('high kick', 'plongée'), None),
    ('quiet.avi', 'test', (), ([], [])),
    ('b.mp4', 'test', ('plongée',), (['plongée'], [[0, 2]])),
]
SEMICOLONS = CLEAN.replace(',', ';').replace('1.5;75.25', '1,5;75,25')
SAVED = {
    'clean': CLEAN,
    'bom and crlf': '\ufeff' + CLEAN.replace('\n', '\r\n'),
    'cr': CLEAN.replace('\n', '\r'),
    'tabs': CLEAN.replace(',', '\t'),
    'semicolons and decimal commas': SEMICOLONS,
    'excel hint': 'sep=;\n' + SEMICOLONS,
    'quoted decimal commas': CLEAN.replace('1.5', '"1,5"'),
    'title': '"My videos" - labels, 2024;;;\n;;;;\n' + SEMICOLONS,
    'header': CLEAN.replace(
        'video,labels,start,end,subset', 'File Name, LABEL ,Start (s),End,Split'
    ),
    'blank rows': CLEAN.replace('\n', '\n\n,,,,\n  \n'),
    'blank columns': ''.join(f',{line},,\n' for line in CLEAN.splitlines()),
    'two sheets pasted': CLEAN.replace('007', 'video,labels,start,end,subset\n007'),
    'clock': CLEAN.replace('1.5,75.25', '0:01.5,01:15.25').replace('3600,3725', '1:00:00,62:05'),
    'thousands': SEMICOLONS.replace('3600;3725', '3.600,0;3\u00a0725'),
    'decomposed accents': unicodedata.normalize('NFD', CLEAN),
    'no extension once': CLEAN.replace('café.mp4,plongée', 'café,plongée'),
    'subset once': CLEAN.replace('3725,train', '3725,'),
    'label spelling': CLEAN.replace('007,high kick|plongée', '007,"High  Kick , PLONGÉE\u200b"'),
    'full-width label': CLEAN.replace('mp4,high kick', 'mp4,' + wide('high kick')),
    'full-width header': CLEAN.replace('video,labels', f'{wide("video")},{wide("labels")}'),
    'full-width times': CLEAN.replace('1.5,75.25', f'{wide("1.5")},{wide("1:15.25")}'),
    'final period': CLEAN.replace('café.mp4,plongée', 'café.mp4,plongée.'),
    'nul': CLEAN.replace('café.mp4,plongée,1.5', 'café.mp4\0,plongée\0,1.5\0'),
    'colour codes': CLEAN.replace('007,high kick', '\x1b[32m007\x1b[0m,\x1b[1;32mhigh kick\x1b[0m'),
    'none': CLEAN.replace('quiet.avi,', 'quiet.avi,None'),
    'repeated row': CLEAN + 'b,plongée,0,2,test\n',
    'labels listed apart': CLEAN + 'b.mp4,plongée,,,\n',
}


def read(tmp_path, text, encoding='utf-8'):
    (tmp_path / 'labels.csv').write_bytes(text.encode(encoding))
    return read_ground_truth(tmp_path / 'labels.csv').videos


@pytest.mark.parametrize('form', SAVED)
def test_a_saved_sheet_reads_like_a_clean_one(tmp_path, form):
    def times(events):
        return None if events is None else (list(events.labels), events.segments.tolist())

    videos = read(tmp_path, SAVED[form]).values()
    assert [(v.name, v.subset, v.labels, times(v.events)) for v in videos] == EXPECTED


@pytest.mark.parametrize(
    ('rows', 'cause'),
    [
        ('a,jump,5,2', 'line 2: .*ends before it starts'),
        ('a,jump,5,', 'line 2: give both'),
        ('a,jump,1,2\n\n,run,3,4', 'line 4: no video'),
        ('a,,1,2', 'line 2: it has times but no label'),
        ('a,jump,1:75,2:00', "line 2: '1:75' is not a time"),
        ('a,jump,-1,2', "line 2: '-1' is not a time"),
        ('a,jump,1.5,"1,234"', "line 2: '1,234' could be about 1 or 1234"),
        ('a,jump,01:30:00,02:15:00', "line 2: '0.:..:00' looks like mm:ss"),
        ('a,jump,23:50,25:10:00', "line 2: '25:10:00' looks like mm:ss"),
        ('a,jump,1,5,2,5,9', 'line 2 has more cells'),
        ('a,jump,1,2,run', "line 2: the subset 'run'"),
        ('a,jump,1,2,train\na,run,3,4,test', "line 3: an earlier row puts a in 'train'"),
        ('a,jump,1,2,,10\na,run,3,5,,20', "line 3: .*whole video's length"),
        ('a,jump,100,200,,30', 'line 2: .*past the end'),
        ('a.mp4,jump\na.avi,run\na,run', 'line 4: .*a.avi, a.mp4'),
        ('yard,jump\nyard.,run', "line 3: 'yard.' and 'yard' differ only"),
        (f'yard,jump\n{wide("yard")},run', "line 3: .* and 'yard' differ only"),
        ('a/b,jump\na\\b.npy,run', "line 3: .* and 'a/b' differ only"),
        ('a,Normal.', "the label 'Normal.' can be read in two ways"),
        ('a,N/A', 'line 2: .*unclear'),
        ('a,"jump\nb,run\n', 'line 2: check its quotation marks'),
        ('a,jump\nExported on Monday', 'line 3 has one cell only'),
        ('', 'there are no rows'),
    ],
)
def test_an_unclear_row_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=f'labels.csv: {cause}'):
        read(tmp_path, 'video,labels,start,end,subset,duration\n' + rows)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('a.mp4,jump\n', 'no header row'),
        ('video label\na jump', 'commas, semicolons or tabs'),
        ('video,label,label\na,jump,run', 'could both be the label'),
        ('video,label,start (ms),end (ms)\na,jump,1,2', 'must hold seconds'),
        ('video,label\na,jump\nb,plongée', 'line 3 is not UTF-8'),
    ],
)
def test_an_unclear_file_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f'labels.csv: .*{cause}'):
        read(tmp_path, text, 'cp1252')


@pytest.mark.parametrize('typed', [wide('yard.MP4'), 'yard.', 'yard.mp4.', 'yard\0', 'YARD\u200b'])
def test_a_name_fits_however_it_is_typed(typed):
    assert match_names([typed], ['yard', 'yard 2']) == {typed: 'yard'}


@pytest.mark.parametrize('other', [wide('yard'), 'yard.', 'yard '])
def test_the_name_as_it_is_typed_fits_best(other):
    files = {'yard': 'yard.npy', other: f'{other}.npy'}
    assert match_names(files, files.values()) == files


@pytest.mark.parametrize('typed', [wide('Val'), 'valid', 'Validation.'])
def test_a_subset_is_known_however_it_is_typed(typed):
    assert subset_role(typed) == 'val'


def test_a_later_review_may_spell_things_differently(tmp_path):
    paths = tmp_path / 'a.csv', tmp_path / 'b.csv'
    rows = 'yard,hop,1,2,correct\nyard,hop,5,6,correct', f'{wide("Yard")}.mp4,hop.,1,2,Wrong.'
    for path, text in zip(paths, rows, strict=True):
        path.write_text(f'video,label,start,end,verdict\n{text}', 'utf-8')
    [(name, review)] = read_reviews(paths).items()
    assert name == 'yard'
    assert (review.correct.segments.tolist(), review.wrong.segments.tolist()) == (
        [[5, 6]],
        [[1, 2]],
    )


@pytest.mark.parametrize(
    ('text', 'warning'),
    [
        ('video,label\na,sit_up\nb,situp', "'sit_up' and 'situp' are two classes"),
        ('video,label\na,hop;spin\nb,hop+spin\nc,cup/glass', "each of 'hop+spin' is one class"),
        (',video,,label\n0,a,spin,hop', 'columns number 3 (no title);'),
    ],
)
def test_a_doubtful_reading_is_named(tmp_path, warnings_of, text, warning):
    read(tmp_path, text)
    assert len(warnings_of) == 1 and warning in warnings_of[0]


def test_nothing_is_merged_or_dropped_silently(tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(logging.getLogger('acsnet_mm'), 'warning', warnings.append)
    text = 'video,label,start,end,Set 2\na,High Jump,1,2\na,highjump,1,2\nb,highjump,1,2\nb,run\n'
    videos = read(tmp_path, text)
    assert (videos['b'].labels, videos['b'].events) == (('High Jump', 'run'), None)
    expected = [
        "columns 'Set 2'",
        'counts once (line 3)',
        'gives no mAP (line 5)',
        "'highjump' as 'High Jump'",
    ]
    assert len(warnings) == 4 and all(any(part in x for x in warnings) for part in expected)
