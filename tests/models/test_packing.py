import pytest
import torch
from scipy.ndimage import gaussian_filter1d

from acsnet_mm.models import Packing


def random_batch(seed):
    torch.manual_seed(seed)
    lengths = torch.randint(1, 12, [seed + 1]).tolist()
    return Packing(lengths, 'cpu'), torch.randn(sum(lengths), 3)


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('mode', ['zeros', 'replicate'])
def test_a_convolution_sees_each_video_alone(seed, mode):
    packing, values = random_batch(seed)
    layer = torch.nn.Conv1d(3, 2, 5, padding='same', padding_mode=mode, dilation=1 + seed % 2)
    alone = torch.cat([layer(video.T).T for video in packing.split(values)])
    torch.testing.assert_close(packing.convolve(layer, values), alone)


@pytest.mark.parametrize('seed', range(4))
def test_smoothing_is_a_gaussian_within_each_video(seed):
    packing, values = random_batch(seed)
    alone = [gaussian_filter1d(x, 1, 0, mode='nearest', radius=3) for x in packing.split(values)]
    torch.testing.assert_close(packing.smooth(values, 1), torch.cat(list(map(torch.tensor, alone))))


def test_the_top_share_of_a_short_video_is_its_best_row():
    values = torch.tensor([1.0, 3, 0, 1, 2, 3, 4, 5, 6, 7])
    assert Packing([2, 8], 'cpu').top_mean(values, 0.25).tolist() == [3, 6.5]
