"""Every command and output format as a whole process, on a small and a large simulated data set."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .common import Row, acsnet, add_folder_argument, print_rows, simulated

CONFIGS = dict(
    small=('acsnet', 'acsnet_plus'), large=('acsnet_i3d_thumos', 'acsnet_plus_i3d_thumos')
)


def write_review(root: Path, path: Path) -> Path:
    """Mark the first instance of each training video as correct."""
    rows = ['video,label,start,end,verdict']
    for name, video in json.loads((root / 'gt.json').read_text())['database'].items():
        if video['subset'] != 'test':
            for each in video['annotations'][:1]:
                start, end = each['segment']
                rows.append(f'{name},{each["label"]},{start},{end},correct')
    path.write_text('\n'.join(rows))
    return path


def on_a_data_set(root: Path, configs: tuple[str, str], out: Path) -> Iterator[Row]:
    data, (paper, plus) = ('--data-root', root), (out / name for name in configs)
    found = [folder / 'detections.json' for folder in (paper, plus)]
    videos = root / 'features/test'
    review = write_review(root, out / 'review.csv')
    commands = {
        'train, ACSNet': (paper.name, *data, '--work-dir', paper),
        'train, ACSNet+': (plus.name, *data, '--work-dir', plus),
        'train, with a review': (plus.name, *data, '--work-dir', out / 'again', '--review', review),
        'test': (plus.name, plus, *data, '--work-dir', plus),
        'predict, one feature file': (plus, min(videos.glob('rgb/*')), '--out', out / 'a.json'),
        'predict, the test set to CSV': (plus, videos, '--out', out / 'a.csv'),
        'predict, to a workbook': (plus, videos, '--out', out / 'a.xlsx'),
        'predict, a summary': (plus, videos, '--summary', out / 'b.csv'),
        'predict, a report': (plus, videos, '--report', out / 'a.html'),
        'eval': (root, found[1]),
        'eval, errors and their figure': (root, found[1], '--errors', '--figure', out / 'a.png'),
        'export': (plus, '--out', out / 'a.onnx'),
        'analyze': (paper.name, paper, *data),
        'pseudo-label': (plus, *data, '--out', out / 'labels'),
        'rescore': (plus, found[0], *data, '--out', out / 'b.json'),
        'fuse, 2 files': (*found, '--out', out / 'c.json'),
    }
    for title, arguments in commands.items():
        yield title, str(acsnet(title.split(',')[0], *arguments)), ''


def without_a_data_set(out: Path) -> Iterator[Row]:
    yield '--help', str(acsnet('--help')), ''
    yield 'demo', str(acsnet('demo', '--work-dir', out / 'demo')), ''
    yield 'simulate, 96 videos', str(acsnet('simulate', out / 'small')), ''
    (out / 'sheet').mkdir()
    rows = ''.join(f'video{i}.mp4,class{i % 200}\n' for i in range(15_000))
    (out / 'sheet' / 'labels.csv').write_text(f'video,labels\n{rows}')
    yield 'prepare, a sheet of 15,000 videos', str(acsnet('prepare', 'csv', out / 'sheet')), ''


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_argument(parser)
    large = simulated(parser.parse_args().folder, 'thumos')
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(without_a_data_set(Path(scratch)))
        for size, root in dict(small=Path(scratch, 'small'), large=large).items():
            print(f'\nThe {size} data set')
            print_rows(on_a_data_set(root, CONFIGS[size], Path(tempfile.mkdtemp(dir=scratch))))
