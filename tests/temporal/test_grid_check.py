import pytest

from acsnet_mm.structures import Events, TimeGrid, Video
from acsnet_mm.temporal.grid_check import TimeGridError, check_events_fit


def ending_at(*ends):
    return [Video(f'v{i}', events=Events.from_rows([('hop', 1, x)])) for i, x in enumerate(ends)]


def test_events_past_the_features_show_a_wrong_grid():
    check_events_fit(TimeGrid(25, 16), ending_at(14.5), [23], str)
    with pytest.raises(TimeGridError, match=r'end at 12.3 s.*it is dict\(fps=25, stride=16\), set'):
        check_events_fit(TimeGrid(30, 16), ending_at(14.5), [23], lambda _: 'set it')
    with pytest.raises(TimeGridError, match='frames'):
        check_events_fit(TimeGrid(25, 16), ending_at(360), [23], str)


def test_a_rare_late_event_is_named(warnings_of):
    check_events_fit(TimeGrid(25, 16), ending_at(30, *[14] * 10), [23] * 11, str)
    assert len(warnings_of) == 1 and 'those of v0 end at 14.7 s' in warnings_of[0]
