import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.apis import inference_localizer, init_localizer, pieces


@pytest.fixture(scope='module')
def model(train, tmp_path_factory):
    work_dir = tmp_path_factory.mktemp('plus')
    assert train(work_dir, '--no-validate', config='acsnet_plus', steps=30) == 0
    return init_localizer(work_dir)


@pytest.fixture(scope='module')
def features(tiny_root):
    """The test videos end to end, with one action drawn out over several pieces."""
    files = [sorted(tiny_root.glob(f'features/test/{stream}/*')) for stream in ('rgb', 'flow')]
    rows = np.hstack([np.concatenate(list(map(np.load, each))) for each in files])
    return rows[np.r_[0:400, np.arange(400, 430, 0.05).astype(int), 430 : len(rows)]]


@pytest.mark.parametrize('ranked', [False, True])
@pytest.mark.parametrize('piece', [197, 300])
def test_pieces_give_what_the_whole_gives(model, features, ranked, piece, tmp_path, monkeypatch):
    least = 0.1 if ranked else None  # among the faintest, rounding decides the order
    whole = inference_localizer(model, features, ranked, least)
    monkeypatch.setattr(pieces, 'PIECE', piece)
    monkeypatch.setattr(pieces, 'DECODED_VALUES', 2 * len(features))
    lengths, predict = [], model.model.predict
    monkeypatch.setattr(model.model, 'predict', lambda x: lengths.append(x) or predict(x))
    np.save(tmp_path / 'long.npy', features)
    for source in features, tmp_path / 'long.npy':
        found = inference_localizer(model, source, ranked, least)
        assert found.events.labels == whole.events.labels and found.flags == whole.flags
        np.testing.assert_allclose(found.events.segments, whole.events.segments, atol=1e-2)
        np.testing.assert_allclose(found.events.scores, whole.events.scores, atol=1e-4)
        np.testing.assert_allclose(found.questions.scores, whole.questions.scores, rtol=1e-2)
        np.testing.assert_allclose(found.curves['action'], whole.curves['action'], atol=1e-5)
    assert len(whole.events) > 20 and len(lengths) == 2 * -(-len(features) // piece)


def test_more_classes_make_shorter_pieces(model, monkeypatch):
    network, length = model.model, 2 * pieces.PIECE
    assert not pieces.needs_pieces(network, model.decoder, length)
    monkeypatch.setattr(network, 'num_classes', 1000)
    assert pieces.needs_pieces(network, model.decoder, length)


def test_a_bad_value_in_a_late_piece_is_named(model, features, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, 'PIECE', 300)
    np.save(tmp_path / 'long.npy', np.r_[features, np.full((1, 64), np.inf)])
    with pytest.raises(InputError, match=r'long\.npy: .*NaN or infinite'):
        inference_localizer(model, tmp_path / 'long.npy')
