"""What we write reads back as the same events, and users' text stays text."""

import csv
import json
import zipfile
from dataclasses import replace

import pytest
from pympi.Elan import Eaf

from acsnet_mm.formats import read_detections, read_ground_truth
from acsnet_mm.formats.eaf_writer import write_eaf
from acsnet_mm.formats.event_lists import format_table, write_events, write_results, write_webvtt
from acsnet_mm.formats.json_files import write_results_json
from acsnet_mm.formats.outputs import GENERATOR, is_own_output
from acsnet_mm.formats.summary import write_summary

LABELS = ['=SUM(1)', '<b>&"é"', 'sit, then rest', '007', '{=1}', 'http://x.y', '-1']
ROWS = [(i + 0.125, i + 2.5, label, 0.5) for i, label in enumerate(LABELS)]
ROWS += [(1.234, 3, '=SUM(1)', 0.25), (60, 120, '007', 1e-6)]
WRITERS = {'e.csv': write_events, 'e.xlsx': write_events, 'e.eaf': write_eaf}


def rows(events):
    return sorted(zip(events.segments.tolist(), events.labels, strict=True))


@pytest.mark.parametrize('flags', [(), ('unfamiliar', 'partial')])
@pytest.mark.parametrize('name', WRITERS)
def test_events_read_back_as_detections_and_as_labels(name, flags, localization, tmp_path):
    video = replace(localization('+day 1/cam', ROWS, 200), flags=flags)
    WRITERS[name](path := tmp_path / name, [video])
    assert is_own_output(path)
    [(found_name, found)] = read_detections(path).items()
    assert (found_name, rows(found)) == (video.name, rows(video.events))
    if name != 'e.eaf':
        assert sorted(found.scores) == sorted(video.events.scores)
    assert rows(read_ground_truth(path).videos[video.name].events) == rows(video.events)


def test_a_workbook_has_no_formula_and_is_the_users_once_saved_again(localization, tmp_path):
    write_events(path := tmp_path / 'e.xlsx', [localization('a', ROWS), localization('calm', [])])
    assert read_ground_truth(path).videos['calm'].labels == () and not read_detections(path)['calm']
    with zipfile.ZipFile(path, 'a') as archive:
        sheet = archive.read('xl/worksheets/sheet1.xml')
        archive.comment = b''
    assert b'<f' not in sheet and b'hyperlink' not in sheet and not is_own_output(path)


def test_elan_links_the_video_and_no_tier_overlaps(localization, tmp_path):
    source = tmp_path / 'films' / 'a b.mp4'
    found = [localization('a b', ROWS, source=source), localization('calm', [])]
    first, _ = write_eaf(tmp_path / 'e.eaf', found)
    eaf = Eaf(first)
    [media] = eaf.get_linked_files()
    assert (media['MEDIA_URL'], media['RELATIVE_MEDIA_URL']) == (source.as_uri(), './films/a b.mp4')
    assert eaf.get_annotation_data_for_tier('=SUM(1) (2)') == [(1234, 3000, '=SUM(1)')]
    assert [len(x.events) for x in read_ground_truth(tmp_path).videos.values()] == [len(ROWS), 0]
    eaf.to_file(first)
    assert not is_own_output(first)


def test_every_output_shows_the_flags(localization, tmp_path):
    found = [replace(localization('a', ROWS[:1]), flags=('partial',)), localization('b', ROWS[:1])]
    assert '! partial: only a part' in format_table(found)
    write_results(tmp_path / 'e.json', found)
    assert json.loads((tmp_path / 'e.json').read_text())['flags'] == {'a': ['partial']}
    for write in write_events, write_summary:
        write(tmp_path / 'e.csv', found)
        with (tmp_path / 'e.csv').open() as file:
            assert [row['flags'] for row in csv.DictReader(file)] == ['partial', '']
    write_events(tmp_path / 'e.xlsx', found)
    assert b'partial' in zipfile.ZipFile(tmp_path / 'e.xlsx').read('xl/sharedStrings.xml')
    for write, name in (write_webvtt, 'e.vtt'), (write_eaf, 'e.eaf'):
        assert ['partial: ' in x.read_text() for x in write(tmp_path / name, found)] == [
            True,
            False,
        ]
    assert all(map(is_own_output, tmp_path.iterdir()))


def test_a_summary_has_a_row_for_every_video_and_class(localization, tmp_path):
    busy = localization('a', [(4, 5, 'hop', 0.9), (1, 3, 'hop', 0.8)])
    calm = replace(localization('b', [], 9), class_scores={'hop': 0.1, '=spin': 0.1})
    write_summary(tmp_path / 's.csv', [busy, calm])
    assert (tmp_path / 's.csv').read_text().replace('"', '').splitlines() == [
        'video,label,count,total_duration,mean_duration,first_onset,video_duration,flags',
        "a,'=spin,0,0.0,0.0,,6.0,",
        'a,hop,2,3.0,1.5,1.0,6.0,',
        "b,'=spin,0,0.0,0.0,,9.0,",
        'b,hop,0,0.0,0.0,,9.0,',
    ]


@pytest.mark.parametrize('scores', [{}, {'a': {'hop': 0.5}, 'b"': {}}])
def test_results_are_written_one_video_at_a_time(scores, tmp_path):
    write_results_json(path := tmp_path / 'r.json', {'generator': GENERATOR}, iter(scores.items()))
    assert json.loads(path.read_text()) == {'generator': GENERATOR, 'results': scores}
    assert is_own_output(path)
