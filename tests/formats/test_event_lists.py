import csv

from acsnet_mm.formats.event_lists import format_table, write_events, write_webvtt
from acsnet_mm.formats.sheets.clock import format_time


def test_clock_carries_when_it_rounds():
    assert [format_time(x) for x in (0, 59.9996, 3725.5)] == [
        '00:00:00.000',
        '00:01:00.000',
        '01:02:05.500',
    ]


def test_table_lists_the_best_in_time_order_without_control_codes(localization):
    rows = [(4, 5, 'late\x1b[2J', 0.9), (1, 2, 'early', 0.8), (0, 1, 'weak', 0.1)]
    assert format_table([localization('a\nb', rows), localization('calm', [])], 2).splitlines() == [
        'a b (6.0 s): 3 events, the best 2 shown',
        '  start         end            score  label',
        '  00:00:01.000  00:00:02.000   0.800  early',
        '  00:00:04.000  00:00:05.000   0.900  late [2J',
        '',
        'calm (6.0 s): no events',
    ]


def test_csv_cells_stay_text(localization, tmp_path):
    labels = ['=SUM(1)', '\t@x', '-1+1', 'a,"é"\nb']
    write_events(tmp_path / 'e.csv', [localization('+v', [(1, 2.5, x, -0.5) for x in labels])])
    with (tmp_path / 'e.csv').open(newline='', encoding='utf-8') as file:
        rows = list(csv.DictReader(file))
    assert rows[0] == dict(video="'+v", label="'=SUM(1)", start='1.0', end='2.5', score='-0.5')
    assert [row['label'] for row in rows[1:]] == ["'\t@x", "'-1+1", labels[3]]


def test_webvtt_cues_stay_text(localization, tmp_path):
    video = localization('v', [(3, 4, '<script>&', 0.9), (1, 2.5, 'a\n\n00:00 --> b', 0.5)])
    write_webvtt(tmp_path / 'e.vtt', [video])
    assert (tmp_path / 'e.vtt').read_text() == (
        'WEBVTT\n\n00:00:01.000 --> 00:00:02.500\na  00:00 --&gt; b (0.50)\n\n'
        '00:00:03.000 --> 00:00:04.000\n&lt;script&gt;&amp; (0.90)\n'
    )


def test_each_video_gets_its_own_subtitles(localization, tmp_path):
    names = ['plain', 'a/b', 'a_b', '../b', '']
    written = write_webvtt(tmp_path / 'e.vtt', [localization(name, []) for name in names])
    assert written[0].name == 'e.plain.vtt'
    assert sorted(written) == sorted(tmp_path.iterdir())
