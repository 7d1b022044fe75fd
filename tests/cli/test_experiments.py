import csv
import json

import numpy as np
import pytest
from scipy import stats

from acsnet_mm.cli import main
from acsnet_mm.evaluation.paper_tables import ablation_tables
from acsnet_mm.structures import Events, SnippetScores, TimeGrid, Video
from tests.conftest import TINY_OPTIONS


def test_analyze_gives_the_metrics_score_beside_the_papers(trained, tiny_root, capsys):
    command = ['analyze', 'acsnet_i3d_thumos', str(trained), '--data-root', str(tiny_root)]
    assert main([*command, '--json']) == 0
    tables = json.loads(capsys.readouterr().out)
    assert (
        tables['table4']['#4']['mAP'] == json.loads((trained / 'metrics.json').read_text())['mAP']
    )
    assert tables['table3']['context']['average_mAP'] < tables['table3']['action']['average_mAP']
    assert main(command) == 0
    text = capsys.readouterr().out
    row = next(line for line in text.splitlines() if line.startswith('#4')).split()
    assert row[-2:] == [f'{100 * tables["table4"]["#4"]["average_mAP"]:.1f}', '32.0']
    assert 'activitynet protocol, 13 simulated test videos' in text


def test_table_3_on_a_worked_example():
    foreground, action = np.array([[0.0, 1, 1, 1], [0, 1, 1, 0]])
    classes = np.array([[0.1, 0.3], [0.8, 0.1], [0.6, 0.1], [0.3, 0.2]])
    nothing, streams = np.zeros((4, 2)), lambda x: np.stack([x, x], axis=1)
    video_scores = np.array([1.0, 0])
    extras = dict(foreground=foreground, action=action, class_probability=classes, offset=nothing)
    extras.update(stream_foreground=streams(foreground), stream_classes=streams(classes))
    scores = SnippetScores(['a', 'b'], video_scores, nothing, foreground, extras)
    video = Video('v', labels=('a',), events=Events(np.array([[1.0, 3]]), ['a'], np.ones(1)))
    sets = ablation_tables([(video, scores)], TimeGrid(1, 1), [0.7])[1]
    found = {k: (s.accuracy, s.proportion, s.localization.average_mAP) for k, s in sets.items()}
    assert found == {
        'ground truth': pytest.approx((1, 1.4 / 1.6, 1)),
        'foreground': pytest.approx((1, 1.7 / 2.1, 0)),
        'action': pytest.approx((1, 1.4 / 1.6, 1)),
        'context': pytest.approx((1, 0.3 / 0.5, 0)),
        'background': pytest.approx((0, 0.1 / 0.4, 0)),
    }


def test_reproduce_prints_mean_and_deviation_beside_the_paper(tiny_root, tmp_path, capsys):
    where = ['--data-root', str(tiny_root), '--work-dir', str(tmp_path), '--seeds', '2']
    options = ['--cfg-options', *TINY_OPTIONS, 'train_cfg.max_iters=12']
    assert main(['reproduce', 'acsnet_i3d_thumos', *where, *options]) == 0
    runs = [json.loads(path.read_text()) for path in sorted(tmp_path.glob('seed_*/metrics.json'))]
    scores = [100 * run['average_mAP'] for run in runs]
    assert len(set(scores)) == 2
    lines = capsys.readouterr().out.splitlines()
    scope = 'activitynet protocol, 13 simulated test videos; trained on video labels'
    assert lines[0] == f'Last checkpoint of 2 seeds, {scope}'
    figures = (np.mean(scores), np.std(scores, ddof=1), min(scores), max(scores), 32)
    assert ['average', 'mAP', *(f'{x:.1f}' for x in figures)] in [line.split() for line in lines]


def test_reproduce_compares_rows_keeps_results_and_trains_no_seed_twice(own_root, tmp_path, capsys):
    def reproduce(*options, steps=8):
        where = '--data-root', own_root, '--work-dir', tmp_path / 'runs', '--seeds', 2
        command = (
            'reproduce',
            'mil',
            *options,
            *where,
            '--cfg-options',
            f'train_cfg.max_iters={steps}',
        )
        assert main(list(map(str, command))) == 0
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob('*.pth')}

    vary = '--vary', 'model.hidden_channels=4,16'
    trained = reproduce(*vary, '--table', tmp_path / 'table.csv')
    runs = [
        json.loads(p.read_text())['runs'] for p in sorted(tmp_path.glob('runs/*/reproduce.json'))
    ]
    wide, narrow = (np.array([100 * run['average_mAP'] for run in each]) for each in runs)
    interval = stats.ttest_rel(wide, narrow).confidence_interval()
    expected = wide.mean(), wide.std(ddof=1), (wide - narrow).mean(), *interval
    first, second = list(csv.reader((tmp_path / 'table.csv').open()))[1:]
    assert first[0] == 'mil model.hidden_channels=4' and first[3:6] == [''] * 3
    np.testing.assert_allclose(list(map(float, second[1:6])), expected, atol=0.006)
    assert capsys.readouterr().out.splitlines()[-1].split()[2] == f'{wide.mean():.1f}'

    for name, text in (
        ('table.tex', r'{mil model.hidden\_channels=4} &'),
        ('table.md', '| mil model'),
    ):
        for _ in range(2):
            assert reproduce(*vary, '--table', tmp_path / name) == trained
        assert text in (tmp_path / name).read_text()

    reproduce(steps=1)
    earlier = (tmp_path / 'runs/reproduce.json').read_text()
    np.save(file := own_root / 'features/train/rgb/train_000.npy', -np.load(file))
    reproduce(steps=1)
    assert [path.read_text() for path in tmp_path.glob('runs/before_*/reproduce.json')] == [earlier]
    assert len(list(tmp_path.glob('runs/seed_0/**/iter_1.pth'))) == 2
