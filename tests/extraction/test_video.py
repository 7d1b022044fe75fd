import re
from fractions import Fraction

import av
import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.extraction.skipping import FrameSkipper
from acsnet_mm.extraction.video import is_mirrored, open_video
from tests.video_files import noise_frame, read_clock, write_sound, write_video


def read(path):
    with open_video(path) as video:
        return list(video.snippets(12.5, 8)), video.duration


def clocks(snippets):
    return np.array([read_clock(frame) for snippet in snippets for frame in snippet.frames])


@pytest.mark.parametrize(
    ('name', 'options'),
    [
        ('a.mp4', dict(fps=24)),
        ('a.mp4', dict(fps=Fraction(30000, 1001))),
        ('a.mp4', dict(fps=60)),
        ('a.mp4', dict(start=7)),
        ('a.mp4', dict(start=7, sound=5.12)),
        ('a.mp4', dict(sound=8)),
        ('a.mkv', dict(start=4000)),
        ('a.mkv', dict(sound=8)),
        ('a.ts', dict(start=7)),
        ('a.flv', dict(start=7)),
        ('a.avi', {}),
        ('a.avi', dict(codec='mpeg4')),
        ('a.mov', {}),
        ('a.webm', {}),
        ('a.wmv', {}),
        ('a.mpg', {}),
        ('a.h264', dict(fps=50)),
        ('été à: 100%d #1.mp4', {}),
    ],
    ids=str,
)
def test_each_sample_is_the_frame_on_screen_at_its_time(tmp_path, name, options):
    snippets, duration = read(write_video(tmp_path / name, 5.12, **options))
    assert duration == pytest.approx(5.12, abs=0.05)
    np.testing.assert_allclose(clocks(snippets), (np.arange(64) + 0.5) / 12.5, atol=0.14)


@pytest.mark.parametrize('suffix', ['.mp4', '.mkv', '.webm'])
def test_variable_frame_rate(tmp_path, suffix):
    gaps = np.random.default_rng(0).choice(
        [0.016, 0.016, 0.04, 0.1, 0.9], 200, p=[0.3, 0.3, 0.2, 0.17, 0.03]
    )
    times = np.r_[0, gaps.cumsum()]
    times = np.r_[times[times < 5], 5.04, 5.08]
    snippets, duration = read(write_video(tmp_path / f'a{suffix}', times=times))
    assert duration == pytest.approx(5.12, abs=0.1)
    on_screen = times[np.searchsorted(times, (np.arange(64) + 0.5) / 12.5 + 1e-9) - 1]
    np.testing.assert_allclose(clocks(snippets), on_screen, atol=0.12)


@pytest.mark.parametrize('suffix', ['.mp4', '.mkv'])
@pytest.mark.parametrize('seed', range(3))
def test_skipping_frames_changes_no_sample(tmp_path, monkeypatch, suffix, seed):
    gaps = np.random.default_rng(seed).choice(
        [0.01, 0.016, 0.04, 0.2], 90, p=[0.3, 0.4, 0.27, 0.03]
    )
    path = write_video(tmp_path / f'a{suffix}', times=gaps.cumsum(), start=seed)
    with open_video(path) as video:
        assert len(list(video.frames(12.5))) < 80
    snippets, duration = read(path)
    monkeypatch.setattr(FrameSkipper, 'prepare', lambda self, packet: None)
    expected, expected_duration = read(path)
    assert duration == expected_duration
    np.testing.assert_array_equal([s.frames for s in snippets], [s.frames for s in expected])
    np.testing.assert_array_equal([s.times for s in snippets], [s.times for s in expected])


def test_joined_recordings_follow_each_other(tmp_path):
    part = write_video(tmp_path / 'part.ts', 2.56).read_bytes()
    (tmp_path / 'both.ts').write_bytes(part + part)
    snippets, duration = read(tmp_path / 'both.ts')
    assert duration == pytest.approx(5.12, abs=0.05)
    np.testing.assert_allclose(clocks(snippets[4:]), clocks(snippets[:4]), atol=0.1)


@pytest.mark.parametrize(('seconds', 'count'), [(0.01, 1), (0.2, 1), (0.8, 1), (1.0, 2), (1.28, 2)])
def test_length_is_rounded_to_whole_snippets(tmp_path, seconds, count):
    snippets, _ = read(write_video(tmp_path / 'a.mp4', seconds, fps=100))
    assert [len(snippet.frames) for snippet in snippets] == [8] * count


@pytest.mark.parametrize('mirror', [None, 'h', 'v'])
@pytest.mark.parametrize('turns', [0, 1, 2, -1])
def test_turned_and_mirrored_videos_are_read_as_a_player_shows_them(tmp_path, turns, mirror):
    def first_frame(**options):
        path = write_video(tmp_path / 'a.mov', 0.04, draw=noise_frame, **options)
        return read(path)[0][0].frames[0]

    expected = np.rot90(first_frame(), turns)
    if mirror:
        expected = np.flip(expected, 'vh'.index(mirror))
    np.testing.assert_array_equal(first_frame(rotation=90 * turns, mirror=mirror), expected)
    assert is_mirrored(tmp_path / 'a.mov') == bool(mirror)


def test_a_raw_stream_without_a_frame_rate_is_read_at_30_with_a_warning(tmp_path, warnings_of):
    def without_timing(header):
        bits = ''.join(f'{byte:08b}' for byte in header[1].replace(b'\0\0\3', b'\0\0'))
        before, after = bits.split(f'1{1:032b}{50:032b}')
        bits = f'{before}0{after[1:]}'.rstrip('0')
        return b'\0\0\1\x67' + int(bits + '0' * (-len(bits) % 8), 2).to_bytes(
            -(-len(bits) // 8), 'big'
        )

    path = write_video(tmp_path / 'a.h264', 2.4)
    assert read(path)[1] == pytest.approx(2.4) and not warnings_of
    path.write_bytes(re.sub(b'(?s)\0\0\1\x67(.*?)(?=\0\0\0\1)', without_timing, path.read_bytes()))
    assert read(path)[1] == pytest.approx(2.0)
    assert 'states no frame rate' in warnings_of[0]


@pytest.mark.parametrize('name', ['a.mp4', 'a.mov', 'a.mkv', 'a.webm', 'a.avi'])
@pytest.mark.parametrize('damage', ['cut', 'cut between frames', 'zeroed'])
def test_damaged_files_are_named(tmp_path, name, damage):
    path = write_video(tmp_path / name, 4, draw=noise_frame)
    data = path.read_bytes()
    with av.open(str(path)) as container:
        boundary = [packet.pos for packet in container.demux()][60]
    third = len(data) // 3
    damaged = {
        'cut': data[: 2 * third],
        'cut between frames': data[:boundary],
        'zeroed': data[:third] + bytes(third) + data[2 * third :],
    }
    path.write_bytes(damaged[damage])
    with pytest.raises(InputError, match=rf'{name}: .*(corrupt|truncated)'):
        read(path)


@pytest.mark.parametrize('name', ['a.mp4', 'a.mkv', 'a.webm', 'a.avi', 'a.ts'])
def test_the_readable_part_of_a_cut_file_is_marked(tmp_path, name):
    def read_part():
        with open_video(path, partial=True) as video:
            return list(video.snippets(12.5, 8)), video.duration, video.damage

    path = write_video(tmp_path / name, 4, draw=noise_frame)
    whole, _, damage = read_part()
    assert damage is None
    with av.open(str(path)) as container:
        packet = list(container.demux())[70]
    path.write_bytes(path.read_bytes()[: packet.pos + packet.size // 2])
    part, duration, damage = read_part()
    assert name in damage and 2 < duration < 3
    np.testing.assert_array_equal(part[2].frames, whole[2].frames)


@pytest.mark.parametrize('name', ['a.ts', 'a.h264'])
def test_a_file_without_a_length_is_marked_in_whichever_frame_it_is_cut(tmp_path, name):
    path = write_video(tmp_path / name, 2, draw=noise_frame)
    whole = path.read_bytes()
    with av.open(str(path)) as container:
        middles = [packet.pos + packet.size // 2 for packet in container.demux() if packet.size]
    for middle in middles[10:40]:
        path.write_bytes(whole[:middle])
        with open_video(path, partial=True) as video:
            assert list(video.frames()) and video.damage


def test_a_recording_that_was_never_closed_is_marked(tmp_path):
    path = write_video(tmp_path / 'a.mkv', container_options={'live': '1'})
    with open_video(path, partial=True) as video:
        assert len(list(video.frames())) == 50 and 'not been finished' in video.damage


def test_sound_frames_that_share_a_matroska_block_are_no_damage(tmp_path):
    """mkvmerge laces eight of them, and FFmpeg gives all eight the block's position."""

    def element(tag, body):
        return bytes.fromhex(tag) + (len(body) | 1 << 56).to_bytes(8, 'big') + body

    path = write_video(tmp_path / 'a.mkv', 2, fps=1, sound=0.1, codec='mpeg4')
    with av.open(str(path)) as container:
        pictures = [bytes(packet) for packet in container.demux(video=0)]
    blocks = [
        b'\x81\x00\x00\x80' + pictures[0],  # track, milliseconds, flags
        b'\x82\x00\x00\x84\x07' + bytes(8 * 1792),
        b'\x81\x03\xe8\x00' + pictures[1],
    ]
    cluster = element('1f43b675', element('e7', b'\0') + b''.join(element('a3', b) for b in blocks))
    header = path.read_bytes().partition(cluster[:4])[0]
    start, segment, rest = header.partition(bytes.fromhex('18538067'))
    path.write_bytes(start + element(segment.hex(), rest[8:] + cluster))
    assert read(path)[1] == pytest.approx(2, abs=0.05)


def test_files_that_hold_no_video_are_named(tmp_path):
    write_sound(tmp_path / 'sound.mp4')
    write_video(tmp_path / 'other.mp4')
    (tmp_path / 'empty.mp4').touch()
    (tmp_path / 'playlist.mp4').write_text('ffconcat version 1.0\nfile other.mp4\n')
    causes = dict(sound='no video', empty='not a video', playlist='not a video', absent='No such')
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f'{name}.mp4: .*{cause}'):
            read(tmp_path / f'{name}.mp4')


def test_real_clips(real_data):
    expected = dict(highjump=24.2, v_GGSY1Qvo990=18.1, v_ZNVhz7ctTq0=14.0, women_long_jump=35.1)
    for name, seconds in expected.items():
        snippets, duration = read(real_data / 'videos' / f'{name}.mp4')
        assert duration == pytest.approx(seconds, abs=0.1)  # FFmpeg releases differ by a frame
        assert len(snippets) == round(seconds / 0.64)
