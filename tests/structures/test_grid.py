import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.structures import TimeGrid
from acsnet_mm.temporal.grid_check import Extent, check_grid

DURATIONS = (31.0, 64.2, 100.0, 181.5, 240.0)


@pytest.mark.parametrize(
    ('grid', 'centre'),
    [
        (TimeGrid(25, 16), 2.5 * 0.64),
        (TimeGrid(None, 4, 16), (2 * 4 + 8) / 30),  # the centre of the window, at the video's rate
        (TimeGrid(segments=32), 2.5 * 64 / 32),
    ],
)
def test_the_third_snippet_has_its_centre_at_the_right_second(grid, centre):
    assert grid.to_seconds(np.array(2.5), duration=64, fps=30) == pytest.approx(centre)
    assert grid.to_positions(np.array(centre), duration=64, fps=30) == pytest.approx(2.5)


@pytest.mark.parametrize(
    'settings', [{}, dict(fps=25), dict(stride=0), dict(stride=4, segments=3), dict(step=1), '25']
)
def test_an_impossible_grid_is_refused(settings):
    with pytest.raises(InputError, match='time grid'):
        TimeGrid.from_dict(settings)


def test_a_grid_says_what_it_lacks():
    with pytest.raises(InputError, match='duration'):
        TimeGrid(segments=32).to_seconds(np.zeros(1))
    with pytest.raises(InputError, match='frame rate'):
        TimeGrid(stride=4).to_seconds(np.zeros(1))


@pytest.mark.parametrize(
    'true',
    [TimeGrid(25, 10), TimeGrid(30, 16), TimeGrid(None, 4, 16), TimeGrid(segments=100)],
    ids=str,
)
def test_a_wrong_grid_is_refused_and_the_right_one_named(true):
    rates = (29.97, 30, 24, 30, 25)
    videos = [
        Extent('v', int(true.expected_length(*x)), *x) for x in zip(DURATIONS, rates, strict=True)
    ]
    check_grid(true, videos, str)
    with pytest.raises(InputError) as error:
        check_grid(TimeGrid(25, 16), videos, lambda right: 'so set it')
    assert f'would fit is {true}; so set it' in str(error.value)


def test_a_single_outlier_is_named(warnings_of):
    videos = [Extent(f'v{i}', int(d / 0.64), d, None) for i, d in enumerate(DURATIONS)]
    check_grid(TimeGrid(25, 16), [*videos, Extent('short', 200, 105.0, None)], str)
    assert [message.split(': ')[-1] for message in warnings_of] == ['short']
