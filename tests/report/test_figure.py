from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PIL import Image

from acsnet_mm import InputError
from acsnet_mm.formats.outputs import is_own_output
from acsnet_mm.report.figure import save_timeline


def test_svg_names_every_row_and_keeps_labels_as_text(localization, tmp_path):
    rows = [(1, 2, '<b> $\\frac$', 0.9), (3, 4, '_hidden', -0.2)]
    save_timeline(tmp_path / 'f.svg', [localization('v', rows, truth=rows)], note='Simulated data')
    assert set(ElementTree.parse(tmp_path / 'f.svg').getroot().itertext()) >= {
        *('Ground truth', 'Foreground', 'Action', 'Context', 'Detections'),
        *('<b> $\\frac$', '_hidden', 'Simulated data'),
    }


@pytest.mark.parametrize('name', ['f.svg', 'f.pdf', 'f.png'])
def test_any_curves_and_flags_are_drawn_and_the_file_is_ours(localization, tmp_path, name):
    video = localization('v', [])
    curves = dict(actionness=video.curves['action'], my_curve=video.curves['context'])
    save_timeline(tmp_path / name, [replace(video, curves=curves, flags=('partial',))])
    assert is_own_output(tmp_path / name)
    if name == 'f.svg':
        texts = set(ElementTree.parse(tmp_path / name).getroot().itertext())
        assert texts >= {'Actionness', 'My curve', 'Only a part of the video could be read'}


def test_png_of_a_day_and_of_an_empty_moment(localization, tmp_path):
    day = localization('day', [(i * 9, i * 9 + 8, f'c{i % 9}', 0.5) for i in range(9000)], 86400)
    save_timeline(tmp_path / 'f.PNG', [day, localization('moment', [], 0.4, truth=[])])
    assert Image.open(tmp_path / 'f.PNG').width == 2400
    with pytest.raises(InputError, match='must end in'):
        save_timeline(tmp_path / 'f.doc', [day])
