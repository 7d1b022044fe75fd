"""The files of spreadsheets, annotation tools and public data sets, as they really come."""

import datetime
import json
import zipfile

import pytest
import xlsxwriter
from pympi.Elan import Eaf

from acsnet_mm import InputError
from acsnet_mm.cli import main
from acsnet_mm.formats import SheetOptions, read_detections, read_ground_truth
from acsnet_mm.formats.folder_labels import labels_from_folders
from acsnet_mm.formats.ground_truth import AnnotationFile


def read(path, text=None, **options):
    """Each video's events, and its labels that have no times."""
    if text is not None:
        path.write_text(text)
    found = {}
    for name, video in read_ground_truth(path, options=SheetOptions(**options)).videos.items():
        events = video.known_events
        timed = [
            (x, *span) for x, span in zip(events.labels, events.segments.tolist(), strict=True)
        ]
        found[name] = timed + [label for label in video.labels if label not in events.labels]
    return found


HOP = {'a.mp4': [('hop', 2, 5)]}
BORIS_8 = (
    'Observation id,Observation duration,Source,Time offset (s),Media duration (s),Start time,'
    'Subject,Behavior,Modifier #1,Behavior type,Time,Media file name\n'
)


def boris(*presses, offset=0, duration='9.000'):
    row = f'o,3,player #1:a.mp4,{offset},{duration},2000-01-01,{{}},hop,,{{}},{{}},a.mp4\n'
    return BORIS_8 + ''.join(row.format(*press.split()) for press in presses)


@pytest.mark.parametrize(
    ('text', 'options', 'expected'),
    [
        ('video,label\na,跳\uff1b跑\u3001走', {}, {'a': ['走', '跑', '跳']}),
        ("video,label\na,\"['hop', 'spin']\"\nb,[]", {}, {'a': ['hop', 'spin'], 'b': []}),
        (
            'video,label\na,c1 2 5\uff1blong jump 1:00 1:02',
            {},
            {'a': [('c1', 2, 5), ('long jump', 60, 62)]},
        ),
        ('video,label\na,B1-G-0\nb,b2-0-0.\nc,A', {}, {'a': ['B1', 'G'], 'b': ['B2'], 'c': []}),
        ('x/a_label_G-0-0__0.npy\nx/a_label_G-0-0__1.npy', {}, {'x/a_label_G-0-0.npy': ['G']}),
        (boris('x START 2', 'x STOP 5').replace('hop', 'hop.', 1), {}, {'a.mp4': [('hop.', 2, 5)]}),
        (
            boris('x POINT 12', duration='9.000;4.000'),
            dict(columns={'video': 'Observation id', 'duration': ''}),
            {'o': [('hop', 12, 12)]},
        ),
        ('video,label\na,3.0\nb,3', {}, {'a': ['3'], 'b': ['3']}),
        (boris('x START 2.000', 'x STOP 5.000').replace(',', ';'), {}, HOP),
        ('video,label\na,3 12\nb,1 2 3', {}, {'a': ['12', '3'], 'b': ['1', '2', '3']}),
        ('video,label,time\na,hop,0:03\na,spin,', {}, {'a': [('hop', 3, 3), 'spin']}),
        ('video,label,time\na,hop,Monday', dict(columns={'time': ''}), {'a': ['hop']}),
        ('file,behaviour,begin,end,duration\na.mp4,hop,2,5,3', {}, HOP),
        ('video,label,start_frame,end_frame\na.mp4,hop,50,125', dict(frame_rate=25), HOP),
        (
            'id,verb,in,out\na.mp4,hop,2,5',
            dict(columns=dict(video='ID', label='verb', start='in', end='out')),
            HOP,
        ),
        (
            'video,label,start,end\na.mp4,background,0,2\na.mp4,hop,2,5',
            dict(nothing=['Background']),
            HOP,
        ),
        ('video,label\na,Normal', dict(keep_labels=['normal']), {'a': ['Normal']}),
        (
            'path,label\n/x/a__0.npy,B1-0-0\n/x/a__1.npy,B1-0-0\n/x/b__0.npy,A',
            {},
            {'/x/a.npy': ['B1'], '/x/b.npy': []},
        ),
        (
            'path,label\ncam__0.npy,hop\ncam__1.npy,spin',
            {},
            {'cam__0.npy': ['hop'], 'cam__1.npy': ['spin']},
        ),
        ('my films/a b.mp4 3\nc.mp4\t3 4\n', {}, {'my films/a b.mp4': ['3'], 'c.mp4': ['3', '4']}),
        (
            'a_label_B1-G-0.mp4 1 9\nb_label_A\n',
            {},
            {'a_label_B1-G-0.mp4': ['B1', 'G'], 'b_label_A': []},
        ),
        (
            boris('x START 2', 'y START 3', 'x STOP 5', 'x POINT 6', 'y STOP 7'),
            {},
            {'a.mp4': [('hop', 2, 5), ('hop', 3, 7), ('hop', 6, 6)]},
        ),
    ],
)
def test_a_table_is_read(tmp_path, text, options, expected):
    assert read(tmp_path / 'labels.txt', text, **options) == expected


@pytest.mark.parametrize(
    ('text', 'options', 'cause'),
    [
        (
            'Title\nn,clip no,verb\n1,a,hop',
            {},
            "video and label.*'n', 'clip no', 'verb'.*--columns 'video=clip no,label=verb'",
        ),
        (
            'video,label\na,hop',
            dict(columns={'start': 'in'}),
            "column for start. .*'video', 'label'",
        ),
        ('video,label\na,hop', dict(columns={'when': 'x'}), "'when' is none of video, label"),
        ('video,label\na,hop', dict(nothing=['calm']), "no label is 'calm'; they are hop"),
        ('video,label\nyard,hop\nYard.mp4,spin', {}, 'line 3: .*only in letter case'),
        ('video,label\na,1\nTotal,1', {}, 'line 3 seems to hold totals'),
        ('video,label,count,total_duration\na,hop,0,0', {}, 'a summary of counts'),
        ('video,class,action\na,x,y', {}, 'choose with --columns label=class'),
        ('video,label\na,hop 0:02-0:05\nb,spin 3 to 4', {}, 'seem to hold times'),
        ('video,label\na,"{""1"":""hop""}"', {}, 'give the saved project'),
        ('video,label\na,c1 1 2;c2 3 4;c3 5', {}, "line 2: 'c3 5' is not"),
        (
            'video,label,start_frame,end_frame\na,hop,50,125',
            {},
            "'start_frame' holds frame numbers",
        ),
        ('video,label,start,end\na,hop,1.5,2', dict(frame_rate=25), 'not both frame numbers'),
        (
            'video,label,a_ms,b_ms\na,hop,1,2',
            dict(columns=dict(start='a_ms', end='b_ms')),
            'must hold seconds',
        ),
        ('folder/a 300 1\nfolder/b 250 0\n', {}, 'counts of frames or times'),
        ('a.mp4 60 150\nb.mp4 30 120\n', {}, 'counts of frames or times'),
        ('a 1.5 2\nb 3 4.25\n', {}, 'counts of frames or times'),
        ('type,name,count,L1,L2,L3,L4\nhop,a,2,1,,,9', dict(frame_rate=30), 'line 2: give both'),
        ('a.mp4 1\nb.mp4 2\nc.mp4\n', {}, 'line 3: expected "path label'),
        (boris('x START 2'), {}, 'line 2: this START has no STOP'),
        (boris('x START 2', 'y STOP 3'), {}, 'line 3: expected START or POINT'),
        (boris('x POINT 2', offset=1.5), {}, 'time offset 1.5'),
        (boris('x POINT 2', duration='9.000;4.000'), {}, 'several files in a row'),
        (boris('x POINT 2').replace(',a.mp4', ',NA'), {}, 'video=Observation id'),
    ],
)
def test_a_table_is_refused_with_the_cause(tmp_path, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / 'labels.txt', text, **options)


def test_only_a_published_table_loses_its_few_impossible_events(tmp_path, warnings_of):
    rows = ''.join(f'a,{i},{i + 1},hop\n' for i in range(30)) + 'a,5,2,hop\n'
    assert len(read(tmp_path / 'llp.csv', 'filename,onset,offset,event_labels\n' + rows)['a']) == 30
    assert len(warnings_of) == 1 and 'leaving out 1 event' in warnings_of[0]
    with pytest.raises(InputError, match=r'line 32: .*ends before it starts'):
        read(tmp_path / 'own.csv', 'video,start,end,label\n' + rows)


def test_boris_titles_may_have_full_width_brackets(tmp_path):
    text = boris('x START 2', 'x STOP 5').replace(' (', '\uff08').replace(')', '\uff09')
    assert read(tmp_path / 'a.csv', text) == HOP
    assert read_ground_truth(tmp_path / 'a.csv').videos['a.mp4'].duration == 9


def test_multithumos_is_a_published_table(tmp_path, warnings_of):
    actions = [[1, i, i + 1.5] for i in range(30)] + [[1, 3, 4000.5]]
    text = json.dumps({'a': {'subset': 'testing', 'duration': 30, 'actions': actions}})
    events = read(tmp_path / 'multithumos.json', text)['a']
    assert (len(events), events[-1]) == (30, ('1', 29, 30))
    assert 'leaving out 1 event' in warnings_of[0] and 'now end with it' in warnings_of[1]


def test_repcount_has_a_sheet_called_valid(tmp_path, warnings_of):
    for name in 'train', 'valid':
        text = f',type,name,count,L1,L2,L3,L4\n0,hop,{name}1.mp4,1,60,150.0,,\n'
        (tmp_path / f'{name}.csv').write_text(text)
    assert main(['prepare', 'csv', str(tmp_path), '--frame-rate', '30']) == 0
    assert read_ground_truth(tmp_path).videos['valid1'].subset == 'val'
    assert read(tmp_path)['valid1'] == [('hop', 2, 5)] and "columns 'count';" in warnings_of[0]


def test_xd_violence_names_the_times_that_it_cannot_use(tmp_path, warnings_of):
    found = read(tmp_path / 'a.txt', 'a_label_B1-G-0 1 9\nb_label_G-0-0 48 120', frame_rate=24)
    assert found == {'a_label_B1-G-0': ['B1', 'G'], 'b_label_G-0-0': [('G', 2, 5)]}
    assert 'not their times' in warnings_of[0] and '(line 1)' in warnings_of[0]


def test_labels_clicks_and_segments_of_one_video_survive_prepare(tmp_path):
    sheet = 'video,label,start,end,time\na,hop,2,5,\na,peck,,,6\na,spin,,,\nb,hop,3,3,\nc,hop,,,\n'
    expected = {'a': [('hop', 2, 5), ('peck', 6, 6), 'spin'], 'b': [('hop', 3, 3)], 'c': ['hop']}
    assert read(tmp_path / 'labels.csv', sheet) == expected
    assert main(['prepare', 'csv', str(tmp_path)]) == 0 and read(tmp_path) == expected
    videos = read_ground_truth(tmp_path).videos.values()
    assert [video.events is not None for video in videos] == [False, True, False]


def test_own_training_times_are_noticed_without_being_parsed(tmp_path):
    (sheet := tmp_path / 'a.csv').write_text('video,label,start,end,set\na,x,?,?,train\nb,x,,,test')
    assert [AnnotationFile(sheet).has_own_times(x) for x in ('train', 'test')] == [True, False]
    for name, own in ('monday', True), ('video_validation_0000051', False):
        database = {name: {'annotations': [{'label': 'x', 'segment': '?'}]}}
        (tmp_path / 'gt.json').write_text(json.dumps({'database': database}))
        assert AnnotationFile(tmp_path).has_own_times('train') is own


def test_a_sheet_for_each_subset(tmp_path):
    (tmp_path / 'my_train.txt').write_text('a.mp4 0\n')
    (tmp_path / 'my_val.txt').write_text('b.mp4 1\n')
    assert main(['prepare', 'csv', str(tmp_path)]) == 0
    assert [video.subset for video in read_ground_truth(tmp_path).videos.values()] == [
        'train',
        'val',
    ]
    (tmp_path / 'my_test.txt').write_text('a 1\n')
    with pytest.raises(InputError, match=r'a.mp4 is also in .*my_test'):
        AnnotationFile(tmp_path / 'my_test.txt', more=[tmp_path / 'my_train.txt'])


def test_a_faulty_sheet_in_a_folder_is_not_passed_over(tmp_path):
    (tmp_path / 'a.csv').write_text('video,label\na,hop\n')
    (tmp_path / 'b.csv').write_bytes(b'video,label\nb,plong\xe9e\n')
    with pytest.raises(InputError, match=r'b\.csv: line 2 is not UTF-8'):
        read(tmp_path)


def test_ucf_crimes_list_of_test_videos_is_not_trained_on(tmp_path):
    (path := tmp_path / 'Anomaly_Test.txt').write_text('Theft/Theft901_x264.mp4\n')
    assert [video.subset for video in read_ground_truth(path).videos.values()] == ['test']


def test_a_workbook_with_times_merged_cells_and_other_worksheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / 'labels.xlsx') as book:
        book.add_worksheet('Notes').write('A1', 'Read me')
        sheet, clock = book.add_worksheet('Labels'), book.add_format({'num_format': 'mm:ss.0'})
        sheet.write_row('B3', ['Video', 'Label', 'Start', 'End'])
        sheet.merge_range('B4:B5', 7)
        sheet.write_row('C4', [3, 1.234, '1:15'])
        sheet.write_row('C5', ['hop', datetime.time(0, 1, 2, 500_000)], clock)
        sheet.write(
            'E5',
            datetime.timedelta(hours=25, seconds=1),
            book.add_format({'num_format': '[h]:mm:ss'}),
        )
        (old := book.add_worksheet('Old')).write_row('A1', ['video', 'label'])
        old.hide()
    assert read(path) == {'7': [('3', 1.234, 75), ('hop', 62.5, 90_001)]}


@pytest.mark.parametrize(
    ('cells', 'cause'),
    [
        (['hop', datetime.time(1, 30), datetime.time(2, 15)], 'looks like mm:ss'),
        (['hop', datetime.datetime(2024, 5, 1), 9], "'2024-05-01.*not a time"),
        (['=NA()'], 'unclear'),
    ],
)
def test_a_workbook_that_changed_what_was_typed_is_refused(tmp_path, cells, cause):
    with xlsxwriter.Workbook(path := tmp_path / 'a.xlsx', {'default_date_format': 'h:mm'}) as book:
        sheet = book.add_worksheet()
        sheet.write_row('A1', ['video', 'label', 'start', 'end'])
        sheet.write_row('A2', ['a', *cells])
        if cells == ['=NA()']:
            sheet.write_formula('B2', '=NA()', value='#N/A')
    with pytest.raises(InputError, match=f'line 2: .*{cause}'):
        read(path)


@pytest.mark.parametrize('cell', ['B3', 'C3'])
def test_a_formula_without_a_result_is_not_taken_for_an_empty_cell(tmp_path, cell):
    with xlsxwriter.Workbook(path := tmp_path / 'a.xlsx') as book:
        book.add_worksheet('Notes')
        sheet = book.add_worksheet()
        for number, row in enumerate([['video', 'label', 'note'], ['a', 'hop'], ['b']]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(cell, '=B2', value='')
    if cell == 'C3':  # a column that is not read
        assert list(read_ground_truth(path).videos) == ['a', 'b']
    else:
        with pytest.raises(InputError, match='label has a formula without a stored result'):
            read(path)


def test_a_workbooks_cells_are_read_as_a_csv_files_are(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / 'a.xlsx') as book:
        sheet = book.add_worksheet()
        sheet.write_row('A1', ['video', 'label', 'start\uff08s\uff09', 'end'])
        sheet.write_row('A2', ['a.mp4\xa0', '\x1b[32mhop\x1b[0m\0', '\uff12\uff0e\uff10', ' 5 s'])
    assert read(path) == HOP


def test_an_opendocument_workbook_with_long_times_and_merged_cells(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    time = '<table:table-cell office:value-type="time" office:time-value="PT{}H00M02S"/>'
    merged = text.replace(' office', ' table:number-rows-spanned="2" office')
    rows = [
        ''.join(map(text.format, ['video', 'label', 'start', 'end'])),
        text.format('a.mp4') + merged.format('hop') + time.format('00') + time.format(25),
        text.format('b.mp4') + '<table:covered-table-cell/>' + time.format('00') + time.format(1),
    ]
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    table = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    table += ''.join(f'<table:table-row>{margin}{row}</table:table-row>' for row in rows)
    names = ' '.join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ('table', 'office', 'text')
    )
    with zipfile.ZipFile(path := tmp_path / 'labels.ods', 'w') as archive:
        archive.writestr('mimetype', 'application/vnd.oasis.opendocument.spreadsheet')
        archive.writestr('META-INF/manifest.xml', '<manifest:manifest/>')
        archive.writestr(
            'content.xml', f'<table:table {names} table:name="A">{table}</table:table>'
        )
    assert read(path) == {'a.mp4': [('hop', 2, 90_002)], 'b.mp4': [('hop', 2, 3602)]}


def test_elan_tiers(tmp_path, warnings_of):
    eaf = Eaf()
    eaf.add_linked_file('file:///C:/a.wav')
    eaf.add_linked_file('file:///C:/my%20films/a.mp4', mimetype='video/mp4', time_origin=1000)
    eaf.add_linguistic_type('note', 'Symbolic_Association', timealignable=False)
    for tier, value in ('child', 'hop'), ('spin', ''):
        eaf.add_tier(tier)
        eaf.add_annotation(tier, 1000, 4000, value)
    eaf.add_tier('quality', 'note', parent='child')
    eaf.add_ref_annotation('quality', 'child', 2000, 'clear')
    eaf.to_file(path := tmp_path / 'session.eaf')

    def labels(**columns):
        [(name, events)] = read(path, columns=columns).items()
        assert name == '/C:/my films/a.mp4' and {event[1:] for event in events} == {(2, 5)}
        return [event[0] for event in events]

    assert labels() == ['hop', 'spin'] and "'label=TIER+TIER'" in warnings_of[0]
    assert labels(label='tier') == ['child', 'spin']
    assert labels(label='quality+spin') == ['clear', 'spin']
    for i in range(12):
        eaf.add_annotation('default', i, i + 1, f'and then she said {i}')
    eaf.to_file(path)
    with pytest.raises(InputError, match="'default' seems to hold free text"):
        labels()


def test_via_options_points_and_regions(tmp_path, warnings_of):
    marks = [
        ([2, 5], [], {'1': '0,1'}),
        ([6], [], {'1': '1'}),
        ([7], [2, 0, 0, 9, 9], {'2': 'cat'}),
    ]
    project = {
        'attribute': {
            '1': {'aname': 'Activity', 'type': 2, 'options': {'0': 'hop', '1': 'peck'}},
            '2': {'aname': 'Note', 'type': 1, 'options': {}},
        },
        'file': {'8': {'fname': 'a.mp4'}, '9': {'fname': 'later.mp4'}},
        'view': {'1': {'fid_list': [8]}, '2': {'fid_list': [9]}},
        'metadata': {
            f'm{i}': dict(vid='1', z=z, xy=xy, av=av) for i, (z, xy, av) in enumerate(marks)
        },
    }
    expected = {'a.mp4': [('hop', 2, 5), ('peck', 2, 5), ('peck', 6, 6)]}
    assert read(tmp_path / 'via.json', json.dumps(project)) == expected
    assert 'without a label: later.mp4' in warnings_of[0]
    project['metadata']['m0']['av']['2'] = 'blurred'
    with pytest.raises(InputError, match=r"'Activity', 'Note'.*--columns 'label=Activity'"):
        read(tmp_path / 'via.json', json.dumps(project))
    assert read(tmp_path / 'via.json', columns={'label': 'activity'}) == expected


def test_labels_from_folders(tmp_path):
    def labels(names, inputs=('',), **options):
        files = {name: tmp_path / f'{name}.mp4' for name in names}
        videos = labels_from_folders(files, [tmp_path / x for x in inputs], SheetOptions(**options))
        return [(video.subset, video.labels) for video in videos.values()]

    names = ['fall/day 1/a', 'Test/Fall/b', 'normal/train/c']
    assert labels(names, nothing=['normal']) == [
        ('', ('fall',)),
        ('test', ('fall',)),
        ('train', ()),
    ]
    assert labels(['fall/a', 'walk/b'], ['fall', 'walk']) == [('', ('fall',)), ('', ('walk',))]
    with pytest.raises(InputError, match='--nothing "normal"'):
        labels(names)
    with pytest.raises(InputError, match=r'loose\.mp4: move each video'):
        labels(['fall/a', 'loose'])


def test_detections_in_a_table(tmp_path):
    (path := tmp_path / 'd.csv').write_text('Run 1\nVideo;Start;End;Confidence\na;-0,5;1:02;0,25\n')
    events = read_detections(path)['a']
    assert (events.segments.tolist(), events.labels, *events.scores) == ([[-0.5, 62]], [''], 0.25)
    path.write_text('video,label,xmin,xmax\na,hop,1,2\n')
    with pytest.raises(InputError, match=r"a column for start and end.*'xmin', 'xmax'"):
        read_detections(path)
