import numpy as np

from acsnet_mm.cli import main
from acsnet_mm.simulation import World, make_timelines, simulate

VIDEOS = dict(v=dict(duration=9.0, annotations=[dict(label='a', segment=[1, 4])]))


def test_a_seed_keeps_its_arrays():
    """The published accuracy figures were measured on these arrays."""
    (rgb, flow), (other, _) = (dict(simulate(VIDEOS, 8, seed, World()))['v'] for seed in (0, 1))
    np.testing.assert_allclose([rgb.sum(), flow.sum()], [22.9972, 8.9764], rtol=1e-5)
    assert rgb.shape == (14, 8) and not np.allclose(rgb, other)


def test_made_up_timelines_have_videos_with_no_one_and_two_classes():
    videos = make_timelines().values()
    assert {len({a['label'] for a in video['annotations']}) for video in videos} == {0, 1, 2}


def test_it_never_writes_over_other_data(tmp_path, capsys):
    (tmp_path / 'gt.json').write_text('{"database": {}}')
    assert main(['simulate', str(tmp_path), '--dim', '2']) == 1
    assert 'holds other data' in capsys.readouterr().err
    for _ in range(2):
        assert main(['simulate', str(tmp_path / 'new'), '--dim', '2']) == 0
