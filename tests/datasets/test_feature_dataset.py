import itertools
import json

import torch

from acsnet_mm.datasets import FeatureDataset, ResumableSampler, SampleSnippets


def take(sampler, count, used=0):
    sampler.run_on_from(used)
    return list(itertools.islice(sampler, count))


def test_the_sampler_visits_every_video_and_can_start_anywhere_on_any_rank():
    stream = take(ResumableSampler(range(7), seed=3), 42)
    assert all(sorted(i for i, _ in stream[k : k + 7]) == list(range(7)) for k in (0, 7, 35))
    assert len({seed for _, seed in stream}) == 42
    sampler = ResumableSampler(range(7), seed=3)
    sampler.rank, sampler.world_size = 1, 3
    assert take(sampler, 9, used=5) == stream[16::3]
    sampler.set_epoch(2)
    assert list(sampler) == stream[15:23:3] and len(sampler) == 3


def test_all_subsets_number_the_classes_as_training_does(own_root):
    document = json.loads((own_root / 'gt.json').read_text())
    for video in document['database'].values():
        for annotation in video['annotations'] if video['subset'] == 'test' else ():
            annotation['label'] = annotation['label'].replace('Dive', 'Abseil')
    (own_root / 'gt.json').write_text(json.dumps(document))
    train, test = FeatureDataset(own_root), FeatureDataset(own_root, test_mode=True)
    assert test.classes == train.classes == ['Dive', 'Jump', 'Lift']
    assert [test.labels(i) for i in range(3)] == [[], [1], [2]]


def test_sampled_snippets_stay_paired_and_in_order():
    streams = dict(rgb=torch.arange(50.0)[:, None], flow=-torch.arange(50.0)[:, None])
    rgb, flow = SampleSnippets(9)(dict(streams=streams, seed=1))['streams'].values()
    assert len(rgb) == 9 and (rgb.diff(dim=0) > 0).all() and rgb.equal(-flow)
    assert not SampleSnippets(9)(dict(streams=streams, seed=2))['streams']['rgb'].equal(rgb)


def test_features_are_kept_on_a_device_only_if_they_fit(tiny_root):
    dataset = FeatureDataset(tiny_root, [SampleSnippets(9)])
    assert not dataset.keep_on(torch.device('meta'), 1000)
    assert dataset[0]['streams']['rgb'].is_cpu
    assert dataset.keep_on(torch.device('meta'), 10**8)
    assert [(s.is_meta, s.shape) for s in dataset[0]['streams'].values()] == [(True, (9, 32))] * 2
