import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from acsnet_mm.cli import main
from acsnet_mm.decoding.fusion import fuse_detections
from acsnet_mm.evaluation import evaluate
from acsnet_mm.formats.event_lists import write_results
from acsnet_mm.structures import Events, Video


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *rows, video='v', label='dive'):
    items = [dict(label=label, segment=[start, end], score=score) for start, end, score in rows]
    Path(name).write_text(json.dumps(dict(results={video: items})))
    return name


def fuse(*arguments):
    assert main(['fuse', *arguments, '--out', 'out.json']) == 0
    return json.loads(Path('out.json').read_text())['results']


def test_boundaries_are_the_weighted_mean():
    (found,) = fuse(write('a', (0, 100, 1)), write('b', (4, 104, 1)), '--weights', '3', '1')['v']
    assert found['segment'] == pytest.approx([1, 101])
    assert found['score'] == pytest.approx(0.75 + 0.25 * 96 / 104)


def test_agreement_beats_one_models_confidence():
    a, b = write('a', (0, 9, 1), (20, 29, 0.7)), write('b', (40, 49, 1), (20, 29, 0.7))
    assert [round(each['segment'][0]) for each in fuse(a, b)['v']] == [20, 0, 40]


def test_scales_and_spellings_do_not_matter():
    a = write('a', (0, 9, 0.8), (20, 29, 0.2))
    plain = fuse(a, write('b', (1, 9, 0.25), (40, 49, 0.5)))
    assert fuse(a, write('b', (1, 9, 16), (40, 49, 32), video='v_v', label='Dive')) == plain


def test_negative_scores_keep_their_order():
    found = fuse(write('a', (0, 1, -3), (2, 3, -0.1), (4, 5, 0), (6, 7, 2)))['v']
    assert [each['segment'][0] for each in found] == [6, 4, 2, 0]


def test_a_model_of_weight_0_or_without_detections_adds_nothing():
    a = write('a', (0, 9, 1))
    assert fuse(a, write('b', (1, 9, 1), label='other'), '--weights', '1', '0') == fuse(a)
    assert [each['segment'] for each in fuse(write('b'), a)['v']] == [[0, 9]]


def test_noisy_models_fuse_into_a_better_one_in_any_order():
    rng = np.random.default_rng(0)
    truth = Events(np.array([[10.0, 30], [50, 70]]), ['dive', 'jump'], np.ones(2))
    videos = [Video(str(i), events=truth) for i in range(30)]

    def guess():
        wrong = rng.uniform(80, 200, (2, 1)) + np.array([0, 10])
        segments = np.r_[truth.segments + rng.normal(0, 1, (2, 2)), wrong]
        return Events(segments, truth.labels * 2, rng.uniform(0.3, 1, 4))

    models = {name: {video.name: guess() for video in videos} for name in 'abc'}
    fused, turned = fuse_detections(models), fuse_detections(dict(reversed(models.items())))
    scores = [evaluate(videos, x, '0.5:0.05:0.95').average_mAP for x in (*models.values(), fused)]
    assert scores[-1] > max(scores[:-1]) + 0.15
    for name, events in fused.items():
        assert events.scores == pytest.approx(turned[name].scores)
        assert events.segments == pytest.approx(turned[name].segments)


@pytest.mark.parametrize(
    ('arguments', 'cause'),
    [
        ('a b --weights 1', 'give 2 weights'),
        ('a b --weights 2 -1', 'none negative'),
        ('a b --weights 1 nan', 'give 2 weights'),
        ('a b --sigma 0', 'sigma above 0'),
        ('a ./a', 'given twice'),
        ('a unlabelled', '"acsnet rescore" labels proposals'),
        ('a elsewhere', 'shares no video'),
        ('a backwards', 'ends before it starts'),
        ('a missing', 'missing: No such file'),
        ('a b --out b', 'is a folder or an input'),
    ],
)
def test_a_mistake_is_named(arguments, cause, capsys):
    write('a', (0, 9, 1))
    before = Path(write('b', (1, 9, 1))).read_text()
    write('unlabelled', (0, 9, 1), label='')
    write('elsewhere', (0, 9, 1), video='w')
    write('backwards', (9, 0, 1))
    assert main(['fuse', '--out', 'out.json', *arguments.split()]) == 1
    assert cause in capsys.readouterr().err
    assert Path('b').read_text() == before and not Path('out.json').exists()


def test_it_and_the_help_of_its_kin_load_no_torch():
    write('a', (0, 9, 1))
    code = (
        'import sys; from acsnet_mm.cli import main, pseudo_label, rescore; '
        'sys.exit(main(["fuse", "a", "--out", "b"]) or "torch" in sys.modules)'
    )
    subprocess.run([sys.executable, '-c', code], check=True)


def test_the_flags_of_any_model_are_kept(localization):
    for name, flag in ('a.json', 'unfamiliar'), ('b.json', 'partial'):
        flagged = replace(localization('v', [(0, 1, 'dive', 1)]), flags=(flag,))
        write_results(name, [flagged, localization('sound', [])])
    fuse('a.json', 'b.json', write('c', (0, 1, 1)))
    assert json.loads(Path('out.json').read_text())['flags'] == dict(v=['partial', 'unfamiliar'])
