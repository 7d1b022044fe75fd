import av
import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.extraction import cut_clips
from acsnet_mm.structures import Events, Localization
from tests.video_files import read_clock, write_video


def found_in(source, segments, labels, name='video'):
    events = Events(np.array(segments, float), labels, np.ones(len(labels)))
    return Localization(name, 5.0, events, np.zeros(1), {}, {}, source)


@pytest.mark.parametrize(
    ('name', 'options'),
    [
        ('a.mp4', dict(sound=5, start=3)),
        ('a.mov', dict(rotation=-90)),
        ('a.mov', dict(mirror='h')),
        ('a.h264', {}),
        ('a.avi', {}),
        ('a.flv', dict(start=7)),  # its header understates its length, as does the next one's
        ('a.mpg', {}),
        ('a.ts', dict(sound=5)),
        ('a.webm', dict(fps=60)),
    ],
)
def test_a_clip_holds_its_event(tmp_path, name, options):
    source = write_video(tmp_path / name, 5, **options)
    segments = [[0, 1], [2.9, 4.1], [4.5, 5]]
    clips = cut_clips(tmp_path / 'clips', found_in(source, segments, ['jump'] * 3))
    for path, (start, end) in zip(clips, segments, strict=True):
        with av.open(str(path)) as clip:
            assert clip.duration / av.time_base == pytest.approx(end - start, abs=0.1)
            frames = [frame.to_ndarray(format='rgb24') for frame in clip.decode(video=0)]
            assert len(clip.streams.audio) == ('sound' in options)
        assert [read_clock(frames[0]), read_clock(frames[-1])] == pytest.approx(
            [start, end], abs=0.2
        )
        assert frames[0].shape[:2] == ((64, 48) if 'rotation' in options else (48, 64))
        red_corner = frames[0][2, -3 if {'rotation', 'mirror'} & set(options) else 2]
        assert red_corner[0] > 200 > 60 > red_corner[1]
        if 'sound' in options:
            with av.open(str(path)) as clip:
                sound = np.hstack([frame.to_ndarray() for frame in clip.decode(audio=0)])
            assert sound.shape[1] / 48000 == pytest.approx(end - start, abs=0.1)
            assert sound.std() > 0.1


def test_only_our_own_clips_are_replaced(tmp_path):
    video = found_in(write_video(tmp_path / 'a.mp4', 1), [[0, 0.2]], ['jump'])
    [clip] = cut_clips(tmp_path, video)
    assert cut_clips(tmp_path, video) == [clip]
    edited = write_video(clip, 0.1).read_bytes()
    with pytest.raises(InputError, match='did not write it'):
        cut_clips(tmp_path, video)
    assert clip.read_bytes() == edited


def test_names_never_steer_the_path(tmp_path):
    source = write_video(tmp_path / 'a.mp4', 1)
    labels = ['../../up', str(tmp_path / 'absolute'), '..', 'a\\b\n', 'é' * 300]
    folder = tmp_path / 'one' / 'two' / 'clips'
    clips = [
        path
        for name in ('../..', '..', 'a/b', 'a_b')
        for path in cut_clips(folder, found_in(source, [[0, 0.1]] * 5, labels, name))
    ]
    assert {path.resolve().parent.parent for path in clips} == {folder}
    assert set(tmp_path.rglob('*.mp4')) == {source, *clips}
    assert len(set(clips)) == 20
