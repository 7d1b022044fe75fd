import json
from collections import Counter

import pytest

from acsnet_mm import InputError
from acsnet_mm.formats import (
    match_names,
    read_ground_truth,
    select_subset,
    split_subsets,
    write_ground_truth,
)
from acsnet_mm.formats.prepare.wtalc import read_wtalc
from acsnet_mm.structures import GroundTruth, TimeGrid, Video


def jump(segment=(1, 2), label='jump'):
    return {'label': label, 'segment': segment}


def save(folder, database, **top):
    (folder / 'gt.json').write_text(json.dumps({'database': database, **top}))
    return folder


def instances(video):
    return list(zip(video.events.labels, *video.events.segments.T.tolist(), strict=True))


def test_known_unknown_and_empty_survive_a_round_trip(tmp_path):
    database = {
        'timed': {
            'subset': 'Train',
            'duration': '9.5',
            'fps': 25,
            'source': 'é.mp4',
            'annotations': [jump(['0.1', 1 / 3], 'run'), jump(), jump()],
            'ambiguous': [[4, 5]],
        },
        'weak': {'subset': 'train', 'labels': ['run', 'jump']},
        'deleted': {'subset': 'train', 'annotations': [{'label': 'run'}]},
        'quiet': {'subset': 'train', 'annotations': []},
        'unlabelled': {'subset': 'train'},
        'secret': {'subset': 'testing', 'annotations': []},
        'said': {'subset': 'other', 'labels': []},
    }
    save(tmp_path, database, time_grid={'stride': 16}, extractor={'name': 'x'}, simulated=True)
    first = read_ground_truth(tmp_path)
    write_ground_truth(tmp_path / 'again.json', first)
    for gt in first, read_ground_truth(tmp_path / 'again.json'):
        assert (gt.grid, gt.extractor, gt.simulated) == (TimeGrid(stride=16), {'name': 'x'}, True)
        assert [(v.labels, v.events and len(v.events)) for v in gt.videos.values()][:3] == [
            (('jump', 'run'), 3),
            (('jump', 'run'), None),
            (('run',), None),
        ]
        for name in 'quiet', 'said':
            assert (gt.videos[name].labels, len(gt.videos[name].events)) == ((), 0)
        for name in 'unlabelled', 'secret':
            assert (gt.videos[name].labels, gt.videos[name].events) == (None, None)
        video = gt.videos['timed']
        assert instances(video) == [('run', 0.1, 1 / 3), ('jump', 1, 2), ('jump', 1, 2)]
        assert (video.subset, video.duration, video.fps, video.source) == (
            'train',
            9.5,
            25,
            'é.mp4',
        )
        assert video.ambiguous.tolist() == [[4, 5]]


@pytest.mark.parametrize('segment', [[5, 1], 'soon', [1], [float('nan'), 2], ['a', 'b'], {}])
def test_a_bad_time_stops_only_those_who_read_it(tmp_path, segment):
    database = {
        'a': {'subset': 'train', 'annotations': [jump(segment)], 'ambiguous': 3},
        'b': {'subset': 'test', 'annotations': [jump()]},
    }
    save(tmp_path, database)
    videos = read_ground_truth(tmp_path, times=False).videos.values()
    assert [(video.labels, video.events) for video in videos] == [(('jump',), None)] * 2
    assert instances(read_ground_truth(tmp_path, subset='Testing').videos['b']) == [('jump', 1, 2)]
    with pytest.raises(InputError, match=r"gt\.json: video 'a'"):
        read_ground_truth(tmp_path)


def test_other_dialects_leave_times_unread_too(tmp_path):
    (tmp_path / 'Diving_val.txt').write_text('a  x y\n')
    (tmp_path / 'Diving_test.txt').write_text('b  1 2\n')
    (tmp_path / 's.csv').write_text(
        'video,label,start,end,subset\na,Diving,x,y,val\nb,Diving,1,2,test'
    )
    for path in tmp_path, tmp_path / 's.csv':
        assert read_ground_truth(path, times=False).videos['a'].labels == ('Diving',)
        assert instances(read_ground_truth(path, subset='test').videos['b']) == [('Diving', 1, 2)]
        with pytest.raises(InputError, match=r'line \d'):
            read_ground_truth(path)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('{"format_version": 2, "database": 7}', 'version 2.*upgrade'),
        ('{"results": {}}', 'file of detections'),
        ('{"database": {"a": {"labels": ["x"]}, "a": {"labels": ["y"]}}}', "'a' is listed twice"),
        ('{"database": {"a": {"labels": "x"}}}', 'must be a list'),
        ('{"database":\n{"a": }}', 'line 2'),
        ('[' * 100_000, 'not readable'),
    ],
    ids=range(6),
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / 'gt.json').write_text(text)
    with pytest.raises(InputError, match=f'gt.json.*{cause}'):
        read_ground_truth(tmp_path)


def test_mmaction_shape_needs_its_table_to_tell_secret_from_empty(tmp_path):
    entries = {name: {'duration_second': 3, 'annotations': []} for name in ('v_b', 'v_c')}
    path = tmp_path / 'anet.json'
    path.write_text(json.dumps({'v_a': {'annotations': [jump()]}, **entries}))
    assert [v.labels for v in read_ground_truth(path).videos.values()] == [('jump',), None, None]
    table = 'video,fps,subset\nv_a,30,training\nv_b,30,training\nv_c,30,testing\n'
    (tmp_path / 'video_info_new.csv').write_text(table)
    videos = read_ground_truth(path).videos.values()
    assert [(v.subset, v.labels, v.duration) for v in videos] == [
        ('training', ('jump',), None),
        ('training', (), 3),
        ('testing', None, 3),
    ]


def with_subsets(names):
    """A name that ends in ``?`` is a subset with secret labels."""
    videos = [Video(x, x.rstrip('?'), None if x.endswith('?') else ('jump',)) for x in names]
    return GroundTruth({video.name: video for video in videos})


@pytest.mark.parametrize(
    ('names', 'asked', 'expected'),
    [
        (['test', 'validation'], {}, ('validation', 'test')),
        (['testing?', 'validation', 'training'], {}, ('training', 'validation')),
        (['training', 'testing?'], {}, ('training', None)),
        (['test'], {}, (None, 'test')),
        (['', 'test'], {}, ('train', 'test')),
        (['train', 'val', 'test'], {'test': 'Testing'}, ('train', 'test')),
        (['train', 'val', 'test'], {'train': 'validation'}, ('val', 'test')),
        (['train', 'night'], {'test': 'Night'}, ('train', 'night')),
    ],
)
def test_split(names, asked, expected):
    assert split_subsets(with_subsets(names), **asked) == expected


def test_subsets_are_chosen_by_any_spelling_and_test_is_never_trained_on():
    gt = with_subsets(['', 'training', 'test'])
    assert [video.name for video in select_subset(gt, 'TRAIN')] == ['', 'training']
    with pytest.raises(InputError, match=r"no subset 'val'.*training, test"):
        select_subset(gt, 'val')
    with pytest.raises(InputError, match='never trained on'):
        split_subsets(gt, train='Testing')


def test_match_names():
    known = ['v_a', 'a', 'v_b', 'c', 'd.MP4', 'caf\u00e9', 'take', 'e.mp4', 'e.avi']
    expected = {
        'a': 'a',
        'v_a': 'v_a',
        'b': 'v_b',
        'v_c.mkv': 'c',
        'd': 'd.MP4',
        'cafe\u0301.mov': 'caf\u00e9',
    }
    assert match_names([*expected, 'take.2', 'z'], known) == expected
    with pytest.raises(InputError, match=r'e\.mp4, e\.avi'):
        match_names(['e'], known)


def test_thumos14_dialects_agree(real_data):
    folder = real_data / 'annotations'
    official = read_ground_truth(folder / 'thumos14_official').videos
    assert Counter(video.subset for video in official.values()) == {'validation': 200, 'test': 213}
    dialects = {
        name: read_ground_truth(folder / f'thumos14_{name}.json')
        for name in ('basnet', 'acmnet', 'actionformer')
    }
    dialects['wtalc'] = read_wtalc(folder / 'thumos14_wtalc/Thumos14reduced-Annotations')
    for dialect, gt in dialects.items():
        left_out = {int(name[-7:]) for name in official.keys() - gt.videos.keys()}
        assert left_out == ({270, 1292, 1496} if dialect == 'basnet' else {1292})
        assert len(select_subset(gt, split_subsets(gt)[0])) == 200
        for name, video in gt.videos.items():
            assert sorted(instances(video)) == sorted(instances(official[name]))
            assert video.labels == official[name].labels


@pytest.mark.parametrize(
    ('file', 'sizes', 'count'),
    [
        ('activitynet12.json', (4441, 2198, 2268), 9869),
        ('activitynet13_mmaction.json', (9649, 4728, 4851), 22152),
    ],
)
def test_activitynet_keeps_every_instance_and_its_secrets(real_data, file, sizes, count):
    gt = read_ground_truth(real_data / 'annotations' / file)
    assert split_subsets(gt) == ('training', 'validation')
    train, validation, test = (select_subset(gt, name) for name in ('train', 'val', 'test'))
    assert (len(train), len(validation), len(test)) == sizes
    assert sum(len(video.events) for video in train + validation) == count
    assert all(video.labels is None for video in test)
