import pytest

from acsnet_mm import InputError
from acsnet_mm.formats.missing import usable_videos
from acsnet_mm.structures import Video

VIDEOS = [Video(name) for name in 'abc']


def test_split_lists_are_followed_where_they_name_the_subset(tmp_path):
    (tmp_path / 'split_train.txt').write_text('other\n')
    assert usable_videos(VIDEOS, tmp_path) == (VIDEOS, [])
    (tmp_path / 'split_test.txt').write_text('v_c\r\nv_a\r\n\r\n')
    assert usable_videos(VIDEOS, tmp_path) == (VIDEOS[::2], ['b'])


def test_videos_without_features_are_left_out_only_when_asked(tmp_path):
    assert usable_videos(VIDEOS, tmp_path, {'b'}) == (VIDEOS[1:2], ['a', 'c'])
    with pytest.raises(InputError, match='features for none of a, b, c'):
        usable_videos(VIDEOS, tmp_path, set())
