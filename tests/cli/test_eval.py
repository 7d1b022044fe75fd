import json
import subprocess
import sys

import pytest

from acsnet_mm.cli import main
from acsnet_mm.formats import read_detections, write_detections
from acsnet_mm.formats.outputs import write_result


@pytest.fixture
def files(tmp_path):
    dive = {'label': 'Diving', 'segment': [0, 10]}
    database = {
        'a': {'subset': 'Test', 'annotations': [dive]},
        'b': {'subset': 'Validation', 'annotations': [dive | {'segment': 'scrambled'}]},
    }
    (tmp_path / 'gt.json').write_text(json.dumps({'database': database}))
    (tmp_path / 'found.txt').write_text('a 20 30 26 0.9\na 0 6 26 0.5\n')
    (tmp_path / 'ambiguous.txt').write_text('a  25 26\n')
    return [str(tmp_path), str(tmp_path / 'found.txt')]


def scores(capsys, *arguments):
    assert main(['eval', *map(str, arguments), '--json']) == 0
    return json.loads(capsys.readouterr().out)


def test_json_and_table(files, capsys):
    result = scores(capsys, *files, '--iou', '0.5,0.7')
    assert (result['iou'], result['mAP'], result['average_mAP']) == ([0.5, 0.7], [0.5, 0], 0.25)
    assert (result['protocol'], result['subset'], result['num_videos']) == (
        'activitynet',
        'test',
        1,
    )
    assert main(['eval', *files, '--iou', '0.5,0.7', '--per-class', '--bootstrap', '5']) == 0
    title, *rows = capsys.readouterr().out.splitlines()
    assert title.startswith('activitynet protocol, 1 test video:')
    assert [row[:9].strip() for row in rows] == ['IoU', 'Diving', 'mAP (%)', '95% from', '95% to']
    assert rows[1].split() == ['Diving', '50.00', '0.00', '25.00', '1']
    assert all(row.split()[-3:] == ['50.00', '0.00', '25.00'] for row in rows[2:])


def test_a_work_folder_is_scored_as_its_run_was(files, tmp_path, capsys):
    run, ambiguous = tmp_path / 'run', str(tmp_path / 'ambiguous.txt')
    write_detections(run / 'detections.json', read_detections(files[1]))
    settings = dict(iou=[0.1, 0.2], protocol='wtalc', subset='test', supervision='clicks')
    write_result(run / 'metrics.json', settings | dict(ambiguous=ambiguous))
    result = scores(capsys, tmp_path, run)
    assert {key: result[key] for key in settings} == settings and result['mAP'] == [1, 1]
    assert main(['eval', str(tmp_path), str(run), '--protocol', 'activitynet']) == 0
    out, err = capsys.readouterr()
    assert err == f'As in the run {run}: --iou 0.1,0.2 --subset test\n'
    assert 'trained on clicks' in out and 'mAP (%)   50.00   50.00' in out


def test_a_snippet_length_of_ones_own_is_noted(files, capsys):
    assert main(['eval', *files, '--protocol', 'wtalc', '--no-ambiguous', '--snippet', '0.4']) == 0
    assert 'match no published evaluator' in capsys.readouterr().out


@pytest.mark.parametrize('protocol', ['thumos14', 'wtalc'])
def test_ambiguous_segments_are_required_unless_waived(files, tmp_path, capsys, protocol):
    arguments = [*files, '--iou', '0.5', '--protocol', protocol]
    assert main(['eval', *arguments]) == 1
    assert '--ambiguous' in capsys.readouterr().err
    assert scores(capsys, *arguments, '--no-ambiguous')['mAP'] == [0.5]
    assert scores(capsys, *arguments, '--ambiguous', tmp_path / 'ambiguous.txt')['mAP'] == [1]
    (tmp_path / 'ambiguous.txt').write_text('b  25 26\n')
    assert main(['eval', *arguments, '--ambiguous', str(tmp_path / 'ambiguous.txt')]) == 1
    assert 'none of its videos' in capsys.readouterr().err


def test_loads_no_heavy_library(files):
    code = (
        'import sys; from acsnet_mm.cli import main; assert main(["eval", *sys.argv[1:]]) == 0; '
        'assert not {"torch", "scipy", "matplotlib", "mmengine"} & set(sys.modules)'
    )
    subprocess.run([sys.executable, '-c', code, *files], check=True, capture_output=True)


def test_json_files_are_scored_without_the_readers_of_tables(files, tmp_path):
    write_detections(tmp_path / 'found.json', read_detections(files[1]))
    code = (
        'import sys; from acsnet_mm.cli import main; assert main(["eval", *sys.argv[1:]]) == 0; '
        'assert "acsnet_mm.formats.sheets.table" not in sys.modules'
    )
    command = [sys.executable, '-c', code, files[0], tmp_path / 'found.json']
    subprocess.run(command, check=True, capture_output=True)


def test_published_detections_score_as_with_the_official_evaluators(real_data, capsys):
    cases = json.loads((real_data / 'detections/expected.json').read_text())
    assert cases
    for case in cases:
        result = scores(
            capsys,
            *(real_data / case['ground_truth'], real_data / case['detections']),
            *('--subset', case['subset'], '--protocol', case['protocol']),
            *('--iou', ','.join(map(str, case['iou']))),
        )
        assert result['mAP'] == pytest.approx(case['mAP'], abs=case['tolerance']), case['name']


def test_errors_as_text_json_and_figure(files, tmp_path, capsys):
    figure = tmp_path / 'errors.svg'
    assert main(['eval', *files, '--iou', '0.5,0.7', '--errors', '--figure', str(figure)]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ['background', '1.0', '66.7%', '+25.00'] in rows and 'localization' in figure.read_text()
    kinds = scores(capsys, *files, '--iou', '0.5,0.7', '--errors')['errors']['kinds']
    assert kinds['localization'] == {'counts': [0, 1], 'gain': [0, 0]}
    figure.write_text('<svg/>')
    assert main(['eval', *files, '--figure', str(figure)]) == 1 and figure.read_text() == '<svg/>'


def test_videos_without_times_are_left_out_and_counted(tmp_path, capsys):
    sheet, found = tmp_path / 'labels.csv', tmp_path / 'found.txt'
    found.write_text('a 1 2 hop 0.5\nb 1 2 hop 0.9\n')
    sheet.write_text('video,label,start,end\na.wav,hop,1,2\nb,hop,,\n')
    assert main(['eval', str(sheet), str(found), '--iou', '0.5']) == 0
    assert '100.00\nNot scored: 1 video without segment times (b)' in capsys.readouterr().out
    sheet.write_text('video,label\na,hop\nb,hop\n')
    assert main(['eval', str(sheet), str(found)]) == 1
    assert 'no segment times' in capsys.readouterr().err
