import itertools

import torch

from acsnet_mm.datasets import FeatureDataset, ResumableSampler, SampleSnippets


def take(sampler, count):
    return list(itertools.islice(sampler, count))


def test_the_sampler_visits_every_video_and_can_start_anywhere_on_any_rank():
    stream = take(ResumableSampler(range(7), seed=3), 42)
    assert all(sorted(i for i, _ in stream[k : k + 7]) == list(range(7)) for k in (0, 7, 35))
    assert len({seed for _, seed in stream}) == 42
    sampler = ResumableSampler(range(7), seed=3)
    sampler.start, sampler.rank, sampler.world_size = 5, 1, 3
    assert take(sampler, 9) == stream[16::3]


def test_sampled_snippets_stay_paired_and_in_order():
    streams = [torch.arange(50.0)[:, None], -torch.arange(50.0)[:, None]]
    rgb, flow = SampleSnippets(9)(dict(streams=streams, seed=1))['streams']
    assert len(rgb) == 9 and (rgb.diff(dim=0) > 0).all() and rgb.equal(-flow)
    assert not SampleSnippets(9)(dict(streams=streams, seed=2))['streams'][0].equal(rgb)


def test_features_are_kept_on_a_device_only_if_they_fit(tiny_root):
    dataset = FeatureDataset(tiny_root, [SampleSnippets(9)])
    assert not dataset.keep_on(torch.device('meta'), 1000)
    assert dataset[0]['streams'][0].is_cpu
    assert dataset.keep_on(torch.device('meta'), 10**8)
    assert [(s.is_meta, s.shape) for s in dataset[0]['streams']] == [(True, (9, 32))] * 2
