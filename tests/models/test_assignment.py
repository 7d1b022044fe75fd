"""What ACSNet+ must get right on small, simulated data sets, and the parts that see to it."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from acsnet_mm.apis import inference_localizer, init_localizer, load_config, train_localizer
from acsnet_mm.evaluation.cross_validation import CrossValidation
from acsnet_mm.models import Packing
from acsnet_mm.models.assignment import examples
from acsnet_mm.models.assignment.cutoff import least_contrast
from acsnet_mm.models.assignment.cuts import CutFinder
from acsnet_mm.models.assignment.description import SnippetDescriber
from acsnet_mm.models.assignment.flicker import measure_flicker
from acsnet_mm.models.assignment.lengths import length_prior, timed_lengths
from acsnet_mm.models.assignment.overlap import actions_at_once
from acsnet_mm.models.assignment.sampling import take_sample
from acsnet_mm.models.assignment.scenes import Scenes
from acsnet_mm.models.assignment.snippet_regression import SnippetRegression
from acsnet_mm.structures import TimeGrid

WIDTH, LENGTH = 32, 60
#: Each class moves the features along a direction of its own.
DIRECTIONS = dict(zip('ABCDEFGH', 5 * np.eye(WIDTH), strict=False))


def make_video(rng, events, length=LENGTH):
    """Noise around a scene of the video's own, with (label, start, end) events in snippets."""
    features = rng.normal(0, 0.6, WIDTH) + rng.normal(0, 0.3, (length, WIDTH))
    for label, start, end in events:
        features[start:end] += DIRECTIONS[label]
    return features.astype(np.float32)


def somewhere(rng, labels, length=LENGTH, duration=8):
    """One event of each label, each in a part of the video of its own."""
    part = length // max(len(labels), 1)
    starts = [place * part + rng.integers(2, part - duration - 1) for place in range(len(labels))]
    return [(x, int(at), int(at) + duration) for x, at in zip(labels, starts, strict=True)]


def fit(folder, videos, use_times=False, reviews=(), log_level='ERROR'):
    """Train on (features, events) pairs; events of None mean that the video has no labels."""
    (folder / 'data').mkdir(parents=True)
    database = {}
    for index, (features, events) in enumerate(videos):
        np.save(folder / 'data' / f'v{index:03}.npy', features)
        database[f'v{index:03}'] = entry = dict(subset='train', duration=len(features))
        if events is not None:
            entry['annotations'] = [dict(label=x, segment=[a, b]) for x, a, b in events]
    content = dict(time_grid=dict(fps=1, stride=1), database=database)
    (folder / 'data' / 'gt.json').write_text(json.dumps(content))
    options = {
        'randomness.seed': 0,
        'train_cfg.max_iters': 3,
        'log_level': log_level,
        'train_dataloader.dataset.use_times': use_times,
        'train_dataloader.dataset.reviews': [str(path) for path in reviews],
    }
    cfg = load_config('acsnet_plus', folder / 'data', folder / 'run', options)
    held_out = train_localizer(cfg, validate=False).model.cross_validated
    return init_localizer(folder / 'run'), held_out


def labelled(label_sets, seed=0, length=LENGTH, duration=8):
    rng = np.random.default_rng(seed)
    timelines = [somewhere(rng, labels, length, duration) for labels in label_sets]
    return [(make_video(rng, events, length), events) for events in timelines]


def tally(model, videos):
    """How many true events the clean lists have at IoU 0.5, and how many other events."""
    hits = listed = 0
    for features, events in videos:
        found = inference_localizer(model, features).events
        listed += len(found)
        for label, start, end in events:
            starts, ends = found.segments[np.array(found.labels, str) == label].T
            overlap = np.minimum(ends, end) - np.maximum(starts, start)
            hits += any(overlap / (np.maximum(ends, end) - np.minimum(starts, start)) >= 0.5)
    return hits, listed - hits


def joined(videos):
    starts = np.cumsum([0] + [len(features) for features, _ in videos])
    events = [
        (label, at + start, at + end)
        for at, (_, own) in zip(starts, videos, strict=False)
        for label, start, end in own
    ]
    return np.concatenate([features for features, _ in videos]), events


LABEL_SETS = ['A', 'B', 'C', 'AB', 'BC', 'CA', ''] * 6
UNSEEN = labelled(LABEL_SETS[:14], seed=1)  # 18 events


@pytest.fixture(scope='module')
def model(tmp_path_factory):
    return fit(tmp_path_factory.mktemp('assignment'), labelled(LABEL_SETS))[0]


def test_several_classes_in_a_video_are_told_apart(model):
    assert tally(model, UNSEEN) == (18, 0)


def test_a_long_video_keeps_its_events(model):
    assert tally(model, [joined(UNSEEN + labelled([''] * 60, seed=2))]) == (18, 0)


def test_a_short_scene_counts_for_less_in_the_videos_classes(model):
    rng = np.random.default_rng(0)
    quiet, scene = make_video(rng, []), make_video(rng, [('A', 4, 12)])

    def probability(*parts):
        return inference_localizer(model, np.concatenate(parts)).class_scores['A']

    assert probability(quiet, scene) > 0.8 and probability(scene[:15]) > 0.8
    assert 0.4 < probability(quiet, scene[:15]) <= (15 / LENGTH) ** 0.5


def test_pooled_rows_share_a_videos_duration_however_many_they_are(model):
    features = joined(UNSEEN[:3])[0]
    pooled = replace(model, grid=TimeGrid(segments=LENGTH))
    found = inference_localizer(pooled, features, duration=len(features) / 2)
    in_rows = inference_localizer(model, features).events.segments
    assert found.duration == len(features) / 2 and in_rows.max() > 2 * LENGTH
    np.testing.assert_allclose(found.events.segments, in_rows / 2)


def test_long_videos_of_one_batch_get_a_forward_pass_each(model, monkeypatch):
    passes, score = [], model.model.score
    monkeypatch.setattr(
        model.model, 'score', lambda x: passes.append(x.packing.lengths) or score(x)
    )
    lengths = [3000, 3001, 50, 60]
    samples = model.model([torch.randn(length, WIDTH) for length in lengths], mode='predict')
    assert passes == [[3000], [3001], [50, 60]]
    assert [len(sample.snippet_scores) for sample in samples] == lengths


def test_nothing_beyond_the_reach_bears_on_a_snippet(model):
    reach = model.model.reach
    features = make_video(np.random.default_rng(0), [('A', 195, 205), ('B', 10, 30)], length=400)
    whole, part = (
        model.snippet_scores([torch.from_numpy(x)]).class_curves
        for x in (features, features[190 - reach : 210 + reach])
    )
    assert reach < 150 and whole[200, 0] > 0.5
    np.testing.assert_allclose(part[reach:-reach], whole[190:210], atol=1e-4)


@pytest.mark.parametrize('shift', [6, 8])
def test_events_that_overlap_or_touch_are_both_listed(model, shift):
    rng, events = np.random.default_rng(3), [('A', 20, 28), ('B', 20 + shift, 28 + shift)]
    assert tally(model, [(make_video(rng, events), events) for _ in range(5)]) == (10, 0)


def crowded(count, seed):
    """Five of eight actions in each video, each for most of its length."""
    rng = np.random.default_rng(seed)
    timelines = [
        [(str(x), int(rng.integers(12)), int(rng.integers(28, 41))) for x in labels]
        for labels in (rng.permutation(list(DIRECTIONS))[:5] for _ in range(count))
    ]
    return [(make_video(rng, events, 40), events) for events in timelines]


def test_many_actions_at_once_are_all_listed(model, tmp_path):
    together, _ = fit(tmp_path, crowded(80, seed=0))
    hits, others = tally(together, crowded(20, seed=1))
    assert hits >= 90 and others <= 10
    rivalries = [each.model.branches['assignment'].rivalry for each in (together, model)]
    assert rivalries[0] < 0.3 and rivalries[1] == 1


@pytest.mark.parametrize('seed', range(4))
def test_the_number_of_actions_at_once_is_measured_through_noise(seed):
    rng = np.random.default_rng(seed)
    count, rows, height = rng.integers(2, 8), rng.integers(10, 90), rng.uniform(0.3, 2)
    labels = rng.permuted(np.tile(np.arange(12) < count, (400, 1)), axis=1)
    acting = labels[:, None] * (np.arange(100) < rows)[:, None]
    responses = torch.tensor(height * acting + rng.normal(0.3, 0.2, acting.shape))
    variances, means = torch.var_mean(responses, dim=1, correction=0)
    found = actions_at_once(means, variances, torch.tensor(labels).double())
    assert found == pytest.approx(count * rows / 100, rel=0.05)


def test_a_stream_that_changes_slowly_weighs_less():
    torch.manual_seed(0)
    snippets = torch.randn(4000, 16)
    snippets[:, :8] = snippets[::20, :8].repeat_interleave(20, dim=0)
    describer = SnippetDescriber([8, 8])
    describer.fit(take_sample(snippets.split(100), [100] * 40, [[0]] * 40))
    slow, quick = (part.norm() for part in describer.components.split(8))
    assert slow / quick == pytest.approx(0.5**0.5, rel=0.1)


ONE_RARE_CLASS = ['A'] * 12 + ['B'] + [''] * 4


@pytest.mark.parametrize('seed', range(3))
def test_a_class_with_one_video_gives_neither_nothing_nor_a_flood(seed, tmp_path):
    model, _ = fit(tmp_path, labelled(ONE_RARE_CLASS, seed))
    hits, others = tally(model, labelled(['B'] * 5 + [''] * 3, seed=11))
    assert hits >= 4 and others <= 2


@pytest.mark.parametrize('seed', range(3))
def test_very_short_actions_are_listed_and_those_of_a_rare_class_ranked_first(seed, tmp_path):
    shape = dict(length=300, duration=3)
    model, _ = fit(tmp_path, labelled(ONE_RARE_CLASS, seed, **shape))
    hits, others = tally(model, labelled(['A'] * 5 + [''] * 3, seed=11, **shape))
    assert hits == 5 and others <= 2
    for features, [(_, start, end)] in labelled(['B'] * 5, seed=11, **shape):
        best = inference_localizer(model, features, ranked=True).events
        assert best.labels[0] == 'B' and start - 4 < best.segments[0].mean() < end + 4


def test_very_short_actions_of_a_class_with_one_video_are_listed(tmp_path):
    shape = dict(length=300, duration=3)
    model, _ = fit(tmp_path, labelled(ONE_RARE_CLASS, **shape))
    hits, others = tally(model, labelled(['B'] * 5 + [''] * 3, seed=1, **shape))
    assert hits >= 2 and others <= 2


@pytest.mark.parametrize('seed', [0, 1])
def test_one_class_and_negatives_do_not_collapse(seed, tmp_path):
    model, _ = fit(tmp_path, labelled(['A', ''] * 12, seed))
    assert tally(model, labelled(['A', ''] * 5, seed=9)) == (5, 0)


def test_a_model_that_marks_whole_videos_says_so(tmp_path):
    rng, timelines = np.random.default_rng(0), [[(label, 0, 12)] for label in 'AB' * 12]
    model, _ = fit(tmp_path, [(make_video(rng, x, 12), x) for x in timelines], log_level='WARNING')
    found = inference_localizer(model, make_video(rng, timelines[0], 12)).events
    np.testing.assert_allclose(found.segments, [[0, 12]])
    assert 'marks the whole length of' in next(tmp_path.glob('run/*/*.log')).read_text()


def test_an_odd_value_and_a_dead_channel_cost_nothing(tmp_path):
    videos, unseen = labelled(LABEL_SETS), labelled(LABEL_SETS[:14], seed=1)
    for features, _ in videos:
        features[:, 20] = 0
    videos[3][0][5, 10], unseen[0][0][50, 10] = 1e6, 1e4
    assert tally(fit(tmp_path, videos)[0], unseen) == (18, 0)


def test_unfamiliar_footage_is_marked_and_scores_below_true_events(model):
    known = [inference_localizer(model, features) for features, _ in UNSEEN]
    stranger = inference_localizer(model, 3 * UNSEEN[0][0], ranked=True)
    assert stranger.flags == ('unfamiliar',) and not any(each.flags for each in known)
    assert stranger.events.scores.max(initial=0) < min(
        np.concatenate([x.events.scores for x in known])
    )


def test_no_video_is_judged_by_a_model_that_saw_its_label(tmp_path):
    videos = labelled(LABEL_SETS)
    videos[0] = videos[0][0], [('B', *videos[0][1][0][1:])]  # it shows A
    found = fit(tmp_path / 'one', videos)[1] >= 0.5
    truth = [[label in labels for label in 'ABC'] for labels in LABEL_SETS]
    assert found[0].tolist() == [True, False, False] and (found == truth).mean() > 0.95

    rng = np.random.default_rng(0)
    noise = [(make_video(rng, []), [('AB'[index % 2], 0, 8)]) for index in range(40)]
    assert (fit(tmp_path / 'noise', noise)[1].argmax(axis=1) == np.arange(40) % 2).mean() < 0.7


@pytest.mark.parametrize('clicks', [False, True])
def test_times_tell_apart_what_labels_cannot(clicks, tmp_path):
    rng = np.random.default_rng(0)
    videos = labelled([rng.permutation(['A', 'B']).tolist() for _ in range(16)])
    if clicks:
        videos = [(x, [(c, at + 3.5, at + 3.5) for c, at, _ in events]) for x, events in videos]
    model, _ = fit(tmp_path, videos, use_times=True)
    assert tally(model, labelled(['AB', 'BA'] * 3, seed=1)) == (12, 0)


def test_a_rejected_false_alarm_goes_away_and_unjudged_events_stay(model, tmp_path):
    features = make_video(np.random.default_rng(5), [('A', 10, 18), ('D', 10, 18), ('B', 40, 48)])
    features[10:18, 0] -= 1.5  # something else, which looks much like A
    assert sorted(inference_localizer(model, features).events.labels) == ['A', 'B']
    review = tmp_path / 'review.csv'
    review.write_text(f'video,label,start,end,verdict\nv{len(LABEL_SETS):03},A,10,18,wrong\n')
    corrected, held_out = fit(tmp_path, [*labelled(LABEL_SETS), (features, None)], reviews=[review])
    assert inference_localizer(corrected, features).events.labels == ['B']
    assert tally(corrected, UNSEEN) == (18, 0) and np.isnan(held_out[-1]).all()


def test_a_reviewed_stretch_weighs_more_than_a_guess_and_less_than_a_time_or_a_click():
    known = torch.zeros(4, LENGTH, 1)
    known[1, 10:20] = 1  # a confirmed event
    known[1, [9, 20]] = -1
    known[2, 15] = 1  # a click
    known[3] = known[1].where(known[1] > 0, -1)  # a timed video
    rows = torch.randn(LENGTH, WIDTH, generator=torch.Generator().manual_seed(0))
    videos = [
        examples.make_example(i, i, rows, torch.zeros(LENGTH, 1), [0], each, True, 1)
        for i, each in enumerate(known)
    ]
    weights = SnippetRegression(videos, 1, between_videos=0.3).weights
    guessed, reviewed, clicked, timed = (float(weights[i][15]) for i in range(4))
    assert guessed < reviewed < clicked == timed
    assert weights[1][30] == guessed


def test_a_set_beyond_the_bounds_is_sampled_and_keeps_its_rare_class(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, 'MAX_VIDEOS', 30)
    monkeypatch.setattr(examples, 'MAX_KEPT_SNIPPETS', 1000)
    model, held_out = fit(tmp_path, labelled(['A', ''] * 25 + ['B'] * 4))
    judged = ~np.isnan(held_out[:, 0])
    assert judged.sum() == 30 and judged[-4:].all() and judged[1:50:2].sum() > 8
    assert tally(model, labelled(['A', 'B', ''] * 3, seed=1)) == (6, 0)


@pytest.mark.parametrize('seed', range(5))
def test_windows_equal_those_of_each_scene_alone(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 30, 4)
    values, cuts = rng.normal(size=(lengths.sum(), 2)), rng.random(lengths.sum()) < 0.1
    scenes = Scenes(Packing(lengths.tolist(), 'cpu'), torch.from_numpy(cuts))
    near, around = [], []
    for rows in np.split(values, np.union1d(np.flatnonzero(cuts), lengths.cumsum()[:-1])):
        for t in range(len(rows)):
            near.append(rows[max(t - 2, 0) : t + 3].mean(axis=0))
            around.append(rows[np.argsort(abs(np.arange(len(rows)) - t))[:7]].mean(axis=0))
    np.testing.assert_allclose(scenes.mean(torch.from_numpy(values), 2), near)
    np.testing.assert_allclose(scenes.surroundings(torch.tensor(values), torch.tensor(7)), around)


@pytest.mark.parametrize('seed', range(3))
def test_joins_are_cuts_and_the_ends_of_a_video_are_not(seed):
    def videos(seed):
        return [torch.from_numpy(features) for features, _ in labelled([''] * 40, seed, length=20)]

    finder, unseen = CutFinder(WIDTH), torch.cat(videos(seed + 10))
    finder.fit(videos(seed), mean_length=20)
    for lengths in [800], [20] * 40, [7, 393, 400]:
        starts = finder(unseen, Packing(lengths, 'cpu')).start.unique().tolist()
        assert starts == sorted({*range(0, 800, 20), lengths[0] % 800})


@pytest.mark.parametrize('seed', range(30))
def test_any_training_set_leaves_most_steps_uncut(seed):
    rng = np.random.default_rng(seed)
    count, width, longest = rng.integers(2, 40), rng.integers(1, 40), rng.integers(16, 300)
    scene, noise, still = rng.choice([0, 0.1, 100]), rng.choice([0, 1]), rng.choice([1, 1, 4])

    def video():
        rows = rng.normal(0, noise, (rng.integers(1, longest), width)) + rng.normal(0, scene, width)
        return torch.from_numpy(rows.repeat(still, axis=0)).float()

    finder, videos = CutFinder(width), [video() for _ in range(count)]
    finder.fit(videos, np.mean([len(x) for x in videos]))
    unseen = [video() for _ in range(20)]
    scenes = finder(torch.cat(unseen), Packing([len(x) for x in unseen], 'cpu'))
    assert finder.weights.isfinite().all()
    assert len(scenes.start.unique()) - 20 < 0.1 * len(scenes.start)


@pytest.mark.parametrize('seed', range(3))
def test_a_join_that_shows_in_few_of_many_noisy_channels_is_a_cut(seed):
    torch.manual_seed(seed)
    videos = torch.randn(400, 30, 128)
    videos[:, :, :8] += 3 * torch.randn(400, 1, 8)
    finder = CutFinder(128)
    finder.fit(list(videos[:200]), mean_length=30)
    cuts = finder(videos[200:].flatten(0, 1), Packing([6000], 'cpu')).sure_cuts.view(200, 30)
    assert cuts[:, 0].sum() >= 180 and cuts[:, 1:].sum() <= 4


@pytest.mark.parametrize('pairs', [1, 40], ids=['whole', 'in pieces'])
def test_events_of_one_class_that_meet_at_a_join_stay_two(model, pairs):
    rng = np.random.default_rng(0)
    pair = [make_video(rng, [('A', start, start + 8)]) for start in (LENGTH - 8, 0)]
    pair[1][:, 8:] += 0.6  # clearly another place
    found = inference_localizer(model, np.concatenate(pair * pairs))
    middles = LENGTH + 2 * LENGTH * np.arange(pairs)[:, None, None]
    expected = (middles + np.array([[-8, 0], [0, 8]])).reshape(-1, 2)
    np.testing.assert_allclose(np.sort(found.events.segments, axis=0), expected, atol=1.5)
    assert set(found.curves) == {'foreground', 'action', 'context'}


def test_nothing_is_a_cut_where_training_has_no_join():
    features, finder = torch.from_numpy(joined(UNSEEN)[0]), CutFinder(WIDTH)
    finder.fit([features], mean_length=len(features))
    assert not finder(features, Packing([len(features)], 'cpu')).start.any()


def test_a_timed_event_has_a_length_and_a_click_has_none():
    timed, clicked = -torch.ones(2, 100, 3, dtype=torch.int8)
    timed[10:14, 0], timed[30:62, 1] = 1, 1
    clicked.zero_()[[0, 50, 70, 71, 99]] = 1  # two of them side by side
    timed, clicked = timed_lengths(timed), timed_lengths(clicked)
    assert not length_prior([clicked] * 20 + [timed], 3).any()
    means, sharpness = length_prior([clicked, timed] * 50, 3).T
    assert means[:2].exp().tolist() == pytest.approx([4, 32], rel=0.03)
    assert sharpness.tolist() == [4, 4, 0]  # the last class has no timed event


def test_many_like_events_in_one_video_do_not_make_a_length_certain():
    labels, lengths = np.zeros(24, int), np.repeat([4.0, 16.0], 12)
    two_videos = length_prior([(labels[:12], lengths[:12]), (labels[12:], lengths[12:])], 1)
    many_videos = length_prior(list(zip(labels[:, None], lengths[:, None], strict=True)), 1)
    assert two_videos[0, 0].exp() == pytest.approx(8) == many_videos[0, 0].exp()
    assert two_videos[0, 1] < 0.7 * many_videos[0, 1]


def test_clicks_teach_how_long_events_last(tmp_path):
    rng = np.random.default_rng(0)
    timelines = [somewhere(rng, x, duration=dict(A=6, B=16)[x]) for x in 'AB' * 12]
    videos = [(make_video(rng, x), [(c, a + 2.5, a + 2.5) for c, a, _ in x]) for x in timelines]
    model, _ = fit(tmp_path, videos, use_times=True)
    means, sharpness = model.model.branches['assignment'].length_prior.T
    assert means.exp().tolist() == pytest.approx([6, 16], rel=0.2) and sharpness.all()


def test_with_times_an_event_of_an_unusual_length_scores_less(model, tmp_path):
    timed, _ = fit(tmp_path, labelled(LABEL_SETS), use_times=True)
    features = make_video(np.random.default_rng(0), [('A', 30, 38), ('A', 130, 154)], length=200)

    def long_over_usual(localizer):
        events = inference_localizer(localizer, features, threshold=0.1).events
        usual, long = (events.scores[abs(events.segments[:, 0] - at) < 3].max() for at in (30, 130))
        return long / usual

    assert long_over_usual(timed) < 0.85 * long_over_usual(model)
    repeated = np.tile(features, (25, 1))  # long enough to be predicted in pieces
    whole = timed.decoder(timed.snippet_scores([torch.from_numpy(repeated)]))
    in_pieces = inference_localizer(timed, repeated, ranked=True).events
    np.testing.assert_allclose(in_pieces.scores[:50], whole.scores[:50], atol=1e-4)


def test_a_single_timed_video_is_enough_to_find_its_own_events(tmp_path):
    videos = labelled(['ABC'], length=300)
    assert tally(fit(tmp_path, videos, use_times=True)[0], videos) == (3, 0)


def test_an_event_stays_whole_where_its_features_flicker(model, tmp_path):
    def flickering(videos):
        rng = np.random.default_rng(0)
        for features, events in videos:
            for label, start, end in events:
                failing = start + 1 + np.flatnonzero(rng.random(end - start - 2) < 0.2)
                features[failing] -= DIRECTIONS[label].astype(np.float32)
        return videos

    mended, _ = fit(tmp_path, flickering(labelled(LABEL_SETS, duration=16)))
    unseen = flickering(labelled(LABEL_SETS[:14], seed=1, duration=16))
    assert model.model.branches['assignment'].flicker == 0
    hits, others = tally(mended, unseen)
    assert hits == 18 and others <= 3
    mended.model.branches['assignment'].flicker.zero_()
    assert tally(mended, unseen)[1] > 12


def test_gaps_that_times_confirm_are_no_flicker():
    curve = torch.tensor([1.0, 1, 0, 1, 1, 0, 1, 1])[:, None]
    for known, flicker in (None, 1), (2 * curve - 1, 0):
        example = examples.make_example(0, 0, torch.randn(8, 4), curve, [0], known, True, 1)
        assert measure_flicker([example], [curve]) == flicker


def test_at_a_high_frame_rate_the_windows_grow(model, tmp_path):
    slow = dict(length=480, duration=130)
    stretched, _ = fit(tmp_path, labelled(LABEL_SETS[:21], **slow))
    tempos = [each.model.branches['assignment'].describer.tempo for each in (model, stretched)]
    assert tempos == [1, 4] and tally(stretched, labelled(LABEL_SETS[:7], 1, **slow)) == (9, 0)
    reach = stretched.model.reach
    features = make_video(np.random.default_rng(0), [('A', 900, 1030)], length=2000)
    whole, part = (
        stretched.snippet_scores([torch.from_numpy(x)]).class_curves
        for x in (features, features[890 - reach : 910 + reach])
    )
    np.testing.assert_allclose(part[reach:-reach], whole[890:910], atol=1e-4)


@pytest.mark.parametrize(('classes', 'count'), [(8, 8), (8, 16), (2, 30)])
def test_noise_is_no_better_than_chance_and_gives_no_flood(classes, count, tmp_path):
    rng, names = np.random.default_rng(count), list(DIRECTIONS)[:classes]
    videos = [(make_video(rng, []), [(names[i % classes], 0, 1)]) for i in range(count)]
    model, held_out = fit(tmp_path, videos)
    labels = np.eye(classes, dtype=bool)[np.arange(count) % classes]
    assert not CrossValidation(range(count), names, labels, held_out).beats_chance()
    assert model.model.branches['assignment'].least_contrast > 0.15


@pytest.mark.parametrize('negatives', [0, 2, 20])
def test_a_few_negatives_or_none_still_let_the_peaks_set_the_cutoff(negatives):
    labels = (torch.arange(20 + negatives) < 20).float()[:, None]
    assert least_contrast(0.4 * labels, labels) == pytest.approx(0.14, abs=0.01)
