import pytest
import torch
from scipy.ndimage import gaussian_filter1d

from acsnet_mm.models import Packing
from acsnet_mm.models.packing import OneVideo


def random_batch(seed, width=3):
    torch.manual_seed(seed)
    lengths = torch.randint(1, 12, [seed + 1]).tolist()
    return Packing(lengths, 'cpu'), torch.randn(sum(lengths), width)


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('mode', ['zeros', 'replicate'])
@pytest.mark.parametrize('width, groups', [(4, 1), (40, 1), (40, 2)])
def test_a_convolution_sees_each_video_alone(seed, mode, width, groups):
    packing, values = random_batch(seed, width)
    layer = torch.nn.Conv1d(width, 2, 5, 1, 'same', 1 + seed % 2, groups, seed < 3, mode)
    alone = [layer(video.T).T for video in packing.split(values)]
    torch.testing.assert_close(packing.convolve(layer, values), torch.cat(alone))
    first = packing.split(values)[0]
    torch.testing.assert_close(OneVideo(len(first), 'cpu').convolve(layer, first), alone[0])


@pytest.mark.parametrize('seed', range(4))
def test_smoothing_is_a_gaussian_within_each_video(seed):
    packing, values = random_batch(seed)
    alone = [gaussian_filter1d(x, 1, 0, mode='nearest', radius=3) for x in packing.split(values)]
    torch.testing.assert_close(packing.smooth(values, 1), torch.cat(list(map(torch.tensor, alone))))


def test_the_top_share_of_a_short_video_is_its_best_row():
    values = torch.tensor([1.0, 3, 0, 1, 2, 3, 4, 5, 6, 7])
    assert Packing([2, 8], 'cpu').top_mean(values, 0.25).tolist() == [3, 6.5]
