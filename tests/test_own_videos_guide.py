"""The guide's commands and code, as printed, on a few rendered videos."""

import re
import shlex
from pathlib import Path

import numpy as np

from acsnet_mm.cli import main
from acsnet_mm.extraction import choices
from acsnet_mm.formats import read_detections
from benchmarks.rendering import Shot, draw, encode
from tests.video_files import save_tiny_model

GUIDE = (Path(__file__).parents[1] / 'docs' / 'your-own-videos.md').read_text(encoding='utf-8')


def blocks(language):
    return re.findall(rf'```{language}\n(.*?)```', GUIDE, re.DOTALL)


def render(path, label, start, rng):
    shots = [Shot(0, 1.2), Shot(1.2, 8, label, (start, start + 2.5))]
    encode(Path(path), draw(shots, rng))


def test_the_guide_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # A random appearance model spares the download; benchmarks/own_videos.py runs the real one.
    monkeypatch.setattr(choices, 'DEFAULT_MODEL', str(save_tiny_model(tmp_path / 'model')))
    rng, labels = np.random.default_rng(0), ['bounce', 'shuttle'] * 3
    for index, label in enumerate(labels):
        render(f'videos/{index}.mp4', label, rng.uniform(1.5, 5), rng)
    rows = [f'{index}.mp4,{label}' for index, label in enumerate(labels)]
    Path('labels.csv').write_text('\n'.join(['video,labels', *rows]))
    render('new.mp4', 'bounce', 4, rng)

    for line in ''.join(blocks('bash')).splitlines():
        command = shlex.split(line)[1:]
        assert main(command + ['--seed', '0'] * (command[0] == 'train')) == 0, line
    ranked = read_detections('detections.json')
    assert sorted(ranked) == list('012345')
    assert {label for events in ranked.values() for label in events.labels} == set(labels)
    events = read_detections('events.json')['new']
    assert events.labels[0] == 'bounce'  # six videos teach where it is, but not its extent
    assert 4 - 0.64 < events.segments[0, 0] < events.segments[0, 1] < 6.5 + 0.64
    assert len(list(Path('clips').rglob('*.mp4'))) == len(events)
    for output in 'report.html', 'events.csv', 'events.vtt', 'timeline.svg', 'counts.csv':
        assert Path(output).stat().st_size

    assert len(list(Path('cache').iterdir())) == len(labels)

    capsys.readouterr()
    exec(blocks('python')[0], {})
    printed = capsys.readouterr().out.splitlines()
    assert [line.partition(':')[0] for line in printed] == events.labels
