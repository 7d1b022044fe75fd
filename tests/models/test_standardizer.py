import pytest
import torch

from acsnet_mm import InputError
from acsnet_mm.models.standardizer import Standardizer


def fitted(rows, **widths):
    standardizer = Standardizer(widths or dict(features=rows.shape[1]))
    standardizer.fit(rows)
    return standardizer


@pytest.fixture
def rows():
    return 5 + 2 * torch.randn(4000, 5, generator=torch.manual_seed(0))


def test_one_wild_value_changes_neither_the_statistics_nor_much_of_a_video(rows):
    spoilt = rows.clone()
    spoilt[7, 2] = 1e9
    clean, wild = fitted(rows), fitted(spoilt)
    torch.testing.assert_close(wild.state_dict(), clean.state_dict(), atol=0.2, rtol=0)
    assert (clean.mean - 5).abs().max() < 0.1 and (clean.std - 2).abs().max() < 0.1
    assert 5 < clean([spoilt])[0][0].max() < 8


def test_a_channel_that_never_changed_in_training_is_ignored(rows):
    dead = rows.clone()
    dead[:, 3] = 0
    (standard,), _ = fitted(dead)([rows])
    assert not standard[:, 3].any() and standard[:, 2].std() == pytest.approx(1, abs=0.05)


def test_streams_may_come_by_name_in_order_or_side_by_side(rows):
    rgb, audio = rows.split([2, 3], dim=1)
    standardizer = fitted(rows, rgb=2, audio=3)
    expected = standardizer([rows])[0]
    for video in (rgb, audio), dict(audio=audio, depth=rows, rgb=rgb), dict(features=rows):
        torch.testing.assert_close(standardizer([video])[0], expected)
    torch.testing.assert_close(fitted(rows)([(rgb, audio)])[0], [torch.cat(expected, dim=1)])
    for video in dict(rgb=rgb, flow=audio), (audio, rgb), dict(rgb=rows):
        with pytest.raises(InputError, match=r'2 rgb \+ 3 audio channels'):
            standardizer([video])


def test_a_rare_indicator_is_kept_and_a_single_spike_is_not(rows):
    rows[:, 3:] = 0
    rows[10:13, 3], rows[10, 4] = 1, 1e6
    (standard,), _ = fitted(rows)([rows])
    assert 10 < standard[10, 3] < 35 and standard[0, 3].abs() < 0.1 and not standard[:, 4].any()
