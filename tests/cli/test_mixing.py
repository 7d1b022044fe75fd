"""ACSNet and BMN on one data root: the shipped configs, rescore and pseudo-label."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine import DefaultScope

from acsnet_mm.apis import init_localizer, pseudo_label
from acsnet_mm.cli import main
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.evaluation import evaluate_files, event_scores
from acsnet_mm.formats import read_ground_truth, select_subset

TINY_BMN = ['model.temporal_dim=12', 'model.num_samples=2', 'train_dataloader.batch_size=4']


def read(path):
    return json.loads(Path(path).read_text())


def run(*arguments):
    return main(list(map(str, arguments)))


def edit(root, change):
    document = read(root / 'gt.json')
    for name, video in document['database'].items():
        change(name, video)
    (root / 'gt.json').write_text(json.dumps(document))


def spoil_training_times(name, video):
    for annotation in video['annotations'] if video['subset'] == 'train' else ():
        annotation['segment'] = 'not to be read'


def train_bmn(config, root, work_dir, *options, flags=()):
    where = ['--data-root', root, '--work-dir', work_dir, '--seed', 0, *flags]
    return run(
        'train', config, *where, '--cfg-options', *TINY_BMN, 'train_cfg.max_iters=4', *options
    )


@pytest.fixture(scope='module')
def pseudo(trained, tiny_root, tmp_path_factory):
    out = tmp_path_factory.mktemp('pseudo')
    assert run('pseudo-label', trained, '--data-root', tiny_root, '--out', out) == 0
    return out


@pytest.fixture(scope='module')
def bmn(trained, tiny_root, tmp_path_factory):
    out = tmp_path_factory.mktemp('bmn')
    options = f'test_evaluator.class_scores={trained}', 'test_dataloader.batch_size=5'
    assert train_bmn('bmn_small_anet12', tiny_root, out, *options) == 0
    return out


def test_bmn_is_scored_with_acsnets_class_scores(bmn, trained, tiny_root):
    metrics, proposals = read(bmn / 'metrics.json'), read(bmn / 'proposals.json')['results']
    assert list(proposals) == list(read(trained / 'detections.json')['results'])
    again = evaluate_files(tiny_root, bmn / 'detections.json', '0.5:0.05:0.95')
    assert metrics['average_mAP'] == again.average_mAP > 0
    assert 0 < metrics['AR@100'] <= 1 and metrics['simulated']
    for name, found in proposals.items():
        end = read(tiny_root / 'gt.json')['database'][name]['duration']
        assert max(each['segment'][1] for each in found) == pytest.approx(end)


def test_without_class_scores_there_is_recall_only(bmn, tiny_root, tmp_path):
    where = '--data-root', tiny_root, '--work-dir', tmp_path
    assert run('test', 'bmn_small_anet12', bmn, *where, '--cfg-options', *TINY_BMN) == 0
    metrics = read(tmp_path / 'metrics.json')
    assert metrics['AR_auc'] == read(bmn / 'metrics.json')['AR_auc'] and 'mAP' not in metrics
    assert read(tmp_path / 'detections.json') == read(bmn / 'proposals.json')


def test_a_bmn_of_another_size_is_refused(bmn, tiny_root, tmp_path, capsys):
    where = '--data-root', tiny_root, '--work-dir', tmp_path
    assert run('test', 'bmn_small_anet12', bmn, *where) == 1
    assert 'trained with another config' in capsys.readouterr().err


def test_pseudo_labels_have_the_known_labels_and_about_the_true_times(pseudo, tiny_root):
    videos = [v for v in select_subset(read_ground_truth(tiny_root), 'train') if v.labels]
    found = read_ground_truth(pseudo / 'pseudo_labels.json').videos
    assert {v.name: v.labels for v in videos} == {name: v.labels for name, v in found.items()}
    assert event_scores(videos, {name: v.events for name, v in found.items()}).recall > 0.4
    for entry in read(pseudo / 'pseudo_labels.json')['database'].values():
        assert entry['frame'] == round(entry['duration'] * entry['fps'])
        for each in entry['annotations']:
            assert ['Dive', 'Jump', 'Lift'][each['label_id']] == each['label']
            assert 0 <= each['segment'][0] < each['segment'][1] <= entry['duration']


def test_a_review_corrects_the_pseudo_labels(trained, pseudo, tiny_root, tmp_path):
    before = read(pseudo / 'pseudo_labels.json')['database']
    empty, moved, *others = before
    first, *rest = before[moved]['annotations']
    label, (start, end) = first['label'], first['segment']
    (review := tmp_path / 'review.csv').write_text(
        f'video,label,start,end,verdict\n{empty},,,,complete\n{moved},{label},{start},{end},wrong\n'
        f'{moved},{label},0,0.01,correct\n{moved},{label},0.1,0.1,correct'
    )
    options = '--review', review, '--out', tmp_path
    assert run('pseudo-label', trained, '--data-root', tiny_root, *options) == 0
    after = read(tmp_path / 'pseudo_labels.json')['database']
    *kept, added = after[moved]['annotations']
    assert list(after) == [moved, *others] and added['segment'] == [0, 0.01]
    assert [x['score'] for x in kept] == pytest.approx([x['score'] for x in rest], abs=0.05)


def test_smoothing_joins_fragments(trained, tiny_root):
    model, videos = init_localizer(trained), select_subset(read_ground_truth(tiny_root), 'train')
    rough, smooth = (
        event_scores(videos, {name: video.events for name, video in found.videos.items()})
        for found in (pseudo_label(model, tiny_root, smoothing=share) for share in (0, 0.2))
    )
    assert smooth.num_events < rough.num_events and smooth.f1 > rough.f1


def test_neither_pseudo_labels_nor_their_bmn_see_true_times(
    trained, pseudo, tiny_root, own_root, tmp_path
):
    edit(own_root, spoil_training_times)
    shutil.rmtree(own_root / 'features' / 'test')
    assert run('pseudo-label', trained, '--data-root', own_root, '--out', tmp_path / 'p') == 0
    for path in pseudo.iterdir():
        assert path.read_bytes() == (tmp_path / 'p' / path.name).read_bytes()

    option, weights = f'train_dataloader.dataset.pseudo_labels={pseudo}', []
    for root in tiny_root, own_root:
        config, out = 'bmn_small_pseudo_anet12', tmp_path / str(len(weights))
        assert train_bmn(config, root, out, option, flags=['--no-validate']) == 0
        weights.append(torch.load(out / 'iter_4.pth')['state_dict'])
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert train_bmn('bmn_small_anet12', own_root, tmp_path / 'true') == 1


def test_bmn_says_what_it_lacks(own_root, pseudo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert train_bmn('bmn_small_pseudo_anet12', own_root, 'run') == 1
    assert 'pseudo_labels is missing' in capsys.readouterr().err
    edit(own_root, lambda _, v: v.update(labels=[a['label'] for a in v.pop('annotations')]))
    assert train_bmn('bmn_small_anet12', own_root, 'run') == 1
    assert '"acsnet pseudo-label" makes some' in capsys.readouterr().err
    edit(own_root, lambda name, video: name == 'train_000' and video.update(subset='test'))
    option = f'train_dataloader.dataset.pseudo_labels={pseudo}'
    assert train_bmn('bmn_small_pseudo_anet12', own_root, 'run', option) == 1
    assert re.search('made for another data root.* lacks train_000', capsys.readouterr().err)


def test_mmaction_reads_the_pseudo_labels_and_the_held_out_videos(trained, tiny_root, tmp_path):
    from mmaction.datasets import ActivityNetDataset, GenerateLocalizationLabels

    options = '--out', tmp_path, '--copy-held-out', '--prefix', 'v_', '--threshold', 99
    assert run('pseudo-label', trained, '--data-root', tiny_root, *options) == 0
    truth = read_ground_truth(tiny_root).videos
    written = read_ground_truth(tmp_path / 'pseudo_labels.json').videos
    for name, subset in ('pseudo_labels', 'train'), ('held_out', 'test'):
        path = tmp_path / f'{name}_mmaction.json'
        items = list(ActivityNetDataset(str(path), [GenerateLocalizationLabels()]))
        videos = [video for video in truth.values() if video.subset == subset and video.labels]
        assert [item['video_name'] for item in items] == [f'v_{v.name}' for v in videos]
        for item, video in zip(items, videos, strict=True):
            segments = written[video.name].events.segments
            assert item['gt_bbox'] * video.duration == pytest.approx(segments, abs=0.64)
            if subset == 'test':
                assert segments.tolist() == video.events.segments.tolist()
            else:
                assert len(segments) == len(video.labels)


@pytest.mark.parametrize(
    ('options', 'label', 'cause'),
    [
        (['--subset', 'test'], 'Dive', 'never trained on'),
        (['--smoothing', '-1'], 'Dive', 'from 0 to 1'),
        (['--out', 'labels.json'], 'Dive', 'takes a folder'),
        ([], 'Swim', 'not trained on these labels'),
    ],
)
def test_pseudo_label_names_a_mistake(options, label, cause, trained, own_root, tmp_path, capsys):
    edit(own_root, lambda name, video: name == 'train_000' and video.update(labels=[label]))
    assert run('pseudo-label', trained, '--data-root', own_root, '--out', tmp_path, *options) == 1
    assert cause in capsys.readouterr().err


def rescore(trained, root, folder, proposals, *options):
    (folder / 'in.json').write_text(json.dumps(dict(results=proposals)))
    paths = folder / 'in.json', '--data-root', root, '--out', folder / 'out.json'
    return run('rescore', trained, *paths, *options)


def test_rescoring_finds_the_true_segments_among_random_ones(trained, tiny_root, tmp_path):
    rng, proposals = np.random.default_rng(0), {}
    for video in select_subset(read_ground_truth(tiny_root), 'test'):
        wrong = rng.uniform(0, video.duration - 6, (40, 1)) + np.array([0, 6])
        segments = np.r_[video.events.segments, wrong].tolist()
        proposals[f'v_{video.name}'] = [dict(segment=each, score=0.5) for each in segments]
    scores = []
    for weight in 1, 0.5:
        assert rescore(trained, tiny_root, tmp_path, proposals, '--proposal-weight', weight) == 0
        scores.append(evaluate_files(tiny_root, tmp_path / 'out.json').average_mAP)
    assert scores[1] > scores[0] + 0.2
    for name, found in read(tmp_path / 'out.json')['results'].items():
        assert {(*x['segment'],) for x in found} == {(*x['segment'],) for x in proposals[name]}


def test_rescoring_computes_equations_28_and_29(trained, tiny_root, tmp_path):
    model, dataset = init_localizer(trained), FeatureDataset(tiny_root, test_mode=True)
    scores, video = model.snippet_scores(dataset.streams(0)), dataset.videos[0]
    label, (start, end) = (
        scores.video.argmax(),
        np.rint(video.events.segments[0] / 0.64).astype(int),
    )
    curve = scores.extras['class_probability'][:, label] + scores.extras['offset'][:, label]
    margin = -((start - end) // 4)
    outer = np.r_[curve[max(start - margin, 0) : start], curve[end : end + margin]]
    expected = scores.video[label] * np.sqrt(0.3 * (curve[start:end].mean() - outer.mean()))

    segment = video.events.segments[0].tolist()
    odd = [dict(segment=each, score=0.1) for each in ([5, 5], [-9, -1], [900, 999])]
    twice = [dict(segment=segment, score=score, label='old') for score in (0.2, 0.3)]
    assert rescore(trained, tiny_root, tmp_path, {video.name: odd + twice, 'test_001': []}) == 0
    found = read(tmp_path / 'out.json')['results']
    best = dict(label=scores.classes[label], segment=segment, score=pytest.approx(expected, 1e-4))
    assert found[video.name][0] == best and found['test_001'] == []


@pytest.mark.parametrize(
    ('name', 'options', 'cause'),
    [
        ('stranger', [], 'lacks these videos: stranger'),
        ('test_000', ['--proposal-weight', 2], 'from 0 to 1'),
        ('test_000', ['--data-root', 'nowhere'], 'no data root'),
    ],
)
def test_rescore_names_a_mistake(name, options, cause, trained, tiny_root, tmp_path, capsys):
    assert rescore(trained, tiny_root, tmp_path, {name: []}, *options) == 1
    assert cause in capsys.readouterr().err


def test_a_model_loads_while_another_librarys_scope_is_active(trained):
    with DefaultScope.overwrite_default_scope('mmengine'):
        assert init_localizer(trained).model.classes == ['Dive', 'Jump', 'Lift']


def test_the_guides_own_parts_train_and_predict(train, tiny_root, tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / 'docs' / 'mixing.md').read_text()
    for name, code in re.findall(r'```python\n# (my_\w+\.py)\n(.*?)```', guide, re.DOTALL):
        (tmp_path / name).write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert train('run', config='my_config.py', steps=40) == 0
    (log,) = Path('run').glob('*/vis_data/scalars.json')
    assert json.loads(log.read_text().splitlines()[0])['loss_imitation'] > 0
    assert any(read('run/detections.json')['results'].values())
    assert type(init_localizer('run').decoder) is sys.modules['my_parts'].ActionnessDecoder
    predict = [sys.executable, '-m', 'acsnet_mm', 'predict', 'run', tiny_root / 'features/test']
    subprocess.run([*predict, '--custom-imports', 'my_parts'], check=True)
