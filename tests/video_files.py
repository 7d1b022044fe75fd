"""Small video files whose every frame tells its own time."""

from fractions import Fraction

import av
import numpy as np

LEVELS_A_SECOND = 40
CODECS = {'.webm': 'libvpx', '.wmv': 'wmv2', '.mpg': 'mpeg2video'}


def clock_frame(seconds, width=64, height=48):
    """Grey by its time, with a red top left corner."""
    frame = np.full((height, width, 3), round(20 + LEVELS_A_SECOND * seconds) % 256, np.uint8)
    frame[:12, :12] = 255, 0, 0
    return frame


def read_clock(frame):
    height, width = frame.shape[:2]
    middle = frame[height // 2 - 4 : height // 2 + 4, width // 2 - 4 : width // 2 + 4]
    return (middle.mean() - 20) / LEVELS_A_SECOND


def add_sound(output, stream, seconds, start=0):
    for first in range(0, round(seconds * 48000), 960):
        wave = np.sin(np.arange(first, first + 960) / 20, dtype=np.float32)[None] / 2
        frame = av.AudioFrame.from_ndarray(wave, format='fltp', layout='mono')
        frame.sample_rate, frame.time_base = 48000, Fraction(1, 48000)
        frame.pts = first + round(start * 48000)
        output.mux(stream.encode(frame))
    output.mux(stream.encode())


def set_display_matrix(path, degrees, mirror):
    """Have an MP4 or MOV shown turned counter-clockwise, then mirrored along 'h' or 'v'.

    It edits the track's header, so that the matrix owes nothing to the library that reads it.
    """
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 2**14]])
    if mirror:
        matrix[:, 'hv'.index(mirror)] *= -1
    data = bytearray(path.read_bytes())
    start = data.index(b'tkhd') + 44
    data[start : start + 36] = (matrix * 2**16).round().astype('>i4').tobytes()
    path.write_bytes(data)


def write_video(
    path,
    seconds=2,
    fps=25,
    *,
    times=None,
    start=0,
    rotation=0,
    mirror=None,
    sound=0,
    draw=clock_frame,
    codec=None,
    container_options=None,
):
    """``times`` gives a variable frame rate; ``sound`` is the audio track's length in seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tick = 1 / Fraction(fps) if times is None else Fraction(1, 1000)
    times = np.arange(max(round(seconds * fps), 1)) / float(fps) if times is None else times
    options = {'movflags': 'faststart'} if path.suffix == '.mp4' else {}
    with av.open(f'file:{path}', 'w', options=container_options or options) as output:
        stream = output.add_stream(codec or CODECS.get(path.suffix, 'libx264'), Fraction(fps))
        stream.codec_context.height, stream.codec_context.width = draw(0).shape[:2]
        stream.codec_context.time_base = tick
        stream.codec_context.gop_size = 30
        audio = output.add_stream('aac', 48000, layout='mono') if sound else None
        for time in times:
            frame = av.VideoFrame.from_ndarray(draw(time), format='rgb24')
            frame.time_base, frame.pts = tick, round((start + time) / tick)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if audio:
            add_sound(output, audio, sound, start)
    if rotation or mirror:
        set_display_matrix(path, rotation, mirror)
    return path


def write_sound(path):
    with av.open(str(path), 'w') as output:
        add_sound(output, output.add_stream('aac', 48000, layout='mono'), 1)
    return path


def noise_frame(seconds):
    """Compresses badly, so that half of a file's bytes are about half of its time."""
    return np.random.default_rng(round(1000 * seconds)).integers(0, 256, (48, 64, 3), np.uint8)


def save_tiny_model(folder, seed=0):
    """A Hugging Face image model with random weights, 16 channels wide."""
    import torch
    from transformers import ResNetConfig, ResNetModel

    torch.manual_seed(seed)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1], image_size=32)
    ResNetModel(config).save_pretrained(folder)
    return folder
