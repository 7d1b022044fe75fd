import json

import numpy as np
import pytest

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
    assert lines[0] == 'Last checkpoint of 2 seeds, activitynet protocol, 13 simulated test videos'
    figures = (np.mean(scores), np.std(scores, ddof=1), min(scores), max(scores), 32)
    assert ['average', 'mAP', *(f'{x:.1f}' for x in figures)] in [line.split() for line in lines]
