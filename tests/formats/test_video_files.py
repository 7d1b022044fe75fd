import os
from pathlib import Path

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.formats.video_files import find_files, match_rows, name_files


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def names(*inputs):
    return sorted(name_files(find_files(inputs)))


def test_a_name_is_the_path_below_the_folder(tmp_path):
    touch(tmp_path, 'a/cam.mp4', 'b/cam.MOV', 'take.2.mkv', 'notes.txt', '._a.mp4', '.cache/x.mp4')
    (tmp_path / 'a' / 'loop').symlink_to(tmp_path)
    assert names(tmp_path) == ['a/cam', 'b/cam', 'take.2']
    assert names(tmp_path / 'a/cam.mp4', tmp_path / 'take.2.mkv') == ['cam', 'take.2']
    assert names(tmp_path / 'a/cam.mp4', tmp_path / 'b') == ['a/cam', 'b/cam']
    assert names(tmp_path / 'b', tmp_path / 'b/cam.MOV') == ['cam']


def test_names_are_text_with_composed_accents(tmp_path):
    touch(tmp_path, 'e\u0301te\u0301.mp4', os.fsdecode(b'caf\xe9.mp4'))
    assert names(tmp_path) == ['caf\ufffd', 'été']


def test_no_two_files_ever_share_a_name(tmp_path):
    rng = np.random.default_rng(0)
    parts = ['a/', 'b/', 'a/b/', 'b/a/'], ['x', 'X', 'x_mp4'], ['.mp4', '.mkv']
    for trial in range(30):
        root = tmp_path / str(trial)
        files = {''.join(rng.choice(part) for part in parts) for _ in range(10)}
        touch(root, *files)
        found = names(*root.iterdir())
        assert len({name.casefold() for name in found}) == len(files)
        assert not any('..' in name or name[0] == '/' for name in found)


FILES = {
    name: Path('/home/videos', file)
    for name, file in {
        'day1/cam': 'day1/cam.mp4',
        'day2/cam': 'day2/cam.mp4',
        'day2/Été': 'day2/Été.MOV',
        'take_mp4': 'take.mp4',
        'take_mkv': 'take.mkv',
        'v_abc': 'v_abc.mp4',
    }.items()
}


@pytest.mark.parametrize(
    ('row', 'name'),
    [
        ('day1/cam', 'day1/cam'),
        ('./day2/cam.mp4', 'day2/cam'),
        ('videos/day1/cam.mp4', 'day1/cam'),
        ('D:\\footage\\day2\\cam.mp4', 'day2/cam'),
        ('e\u0301te\u0301.mov', 'day2/Été'),
        ('take.mkv', 'take_mkv'),
        ('abc', 'v_abc'),
        ('day3/cam.mp4', None),
        ('day1/Été.MOV', None),
    ],
)
def test_rows_find_their_file_however_they_spell_it(row, name):
    assert match_rows([row], FILES).get(row) == name


@pytest.mark.parametrize('rows', [['cam.mp4'], ['take'], ['Été', 'day2/Été']])
def test_ambiguous_rows_are_refused(rows):
    with pytest.raises(InputError, match=rows[0]):
        match_rows(rows, FILES)
