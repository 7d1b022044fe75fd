import argparse
import contextlib
import pickle
import zipfile

import numpy as np
import pytest
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader

from acsnet_mm.cli import main
from acsnet_mm.compat import load_checkpoint, safe_loading
from acsnet_mm.errors import InputError
from tests.compat.probes import Marker, toy_runner


class Call:
    """Is pickled as a call."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.fixture
def stock_checkpoint(stock):
    return stock.folder / 'own_checkpoint_fails' / 'iter_2.pth'


def test_a_run_resumes_from_a_stock_checkpoint(stock_checkpoint, tmp_path):
    runner = toy_runner(tmp_path, steps=3, resume=True, load_from=str(stock_checkpoint))
    runner.train()
    losses = runner.message_hub.get_scalar('train/loss')
    assert len(losses.data[0]) == 3
    assert losses.mean() == pytest.approx(losses.data[0].mean())
    assert runner.optim_wrapper.state_dict()['state'][0]['step'] == 3


def test_a_checkpoint_from_numpy_1_loads(stock_checkpoint, tmp_path):
    with zipfile.ZipFile(stock_checkpoint) as new, zipfile.ZipFile(tmp_path / 'a.pth', 'w') as old:
        for name in new.namelist():
            old.writestr(name, new.read(name).replace(b'numpy._core.', b'numpy.core.'))
        assert b'numpy.core.multiarray' in old.read(new.namelist()[0])
    losses = [
        load_checkpoint(path)['message_hub']['log_scalars']['train/loss'].data[0].tolist()
        for path in (stock_checkpoint, tmp_path / 'a.pth')
    ]
    assert losses[0] == losses[1] != []


def test_numpy_values_survive(tmp_path):
    values = [np.float64(0.5), np.float32(2), np.int64(-3), np.bool_(True), np.str_('dive')]
    values += [np.arange(6, dtype='u1').reshape(2, 3).T, np.array(['a', 'bc']), np.ones(2, '>f4')]
    torch.save(dict(meta=dict(values=values)), tmp_path / 'a.pth')
    for found, value in zip(
        load_checkpoint(tmp_path / 'a.pth')['meta']['values'], values, strict=True
    ):
        assert (type(found), found.tolist()) == (type(value), value.tolist())


FOREIGN = {
    'call': Marker,
    'object': lambda path: argparse.Namespace(a=1),
    'eval': lambda path: Call(eval, f'open({str(path)!r}, "w")'),
    'array of objects': lambda path: np.array([Marker(path)]),
    'array of plain objects': lambda path: np.array([None]),
    'structured array': lambda path: np.zeros(1, [('a', 'O')]),
    'other attribute': lambda path: Call(getattr, HistoryBuffer, '__init__'),
    'other owner': lambda path: Call(getattr, torch.zeros(1), 'mean'),
}


@pytest.mark.parametrize('zipped', [True, False])
@pytest.mark.parametrize('kind', FOREIGN)
def test_any_other_object_is_refused_and_not_run(kind, zipped, tmp_path):
    content = dict(state_dict={}, meta=dict(extra=FOREIGN[kind](tmp_path / 'ran')))
    torch.save(content, tmp_path / 'a.pth', _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match=r'a\.pth: refused, because it carries the pickled object'):
        CheckpointLoader.load_checkpoint(str(tmp_path / 'a.pth'))
    assert not (tmp_path / 'ran').exists()


def test_the_format_of_openmmlabs_published_weights_loads_whole_or_not_at_all(tmp_path):
    shared = torch.arange(24.0).reshape(4, 6)
    weights = dict(
        a=shared, b=shared.T[1:], c=torch.tensor(7), d=torch.ones(0), e=shared.half() > 3
    )
    weights |= torch.nn.BatchNorm1d(3).bfloat16().state_dict()
    content = dict(state_dict=weights, meta=dict(epoch=3, mean=np.float64(2), name='été'))
    torch.save(content, path := tmp_path / 'a.pth', _use_new_zipfile_serialization=False)
    with pytest.raises(pickle.UnpicklingError, match='not in the zipfile format'):
        torch.load(path, weights_only=True)  # or else upstream is fixed
    loaded = load_checkpoint(path)
    torch.testing.assert_close(loaded['state_dict'], weights, rtol=0, atol=0)
    assert loaded['meta'] == content['meta']
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError):
            load_checkpoint(path)
    torch.save(dict(empty=torch.ones(0)), path, _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes()[:-1])  # within the last storage's length
    with pytest.raises(InputError):
        load_checkpoint(path)


def test_the_array_class_cannot_be_called(tmp_path):
    torch.save(dict(a=Call(np.ndarray, (1,), 'O')), tmp_path / 'a.pth')
    assert load_checkpoint(tmp_path / 'a.pth')['a'].dtype == float


def test_a_checkpoint_in_an_object_store_is_treated_alike(tmp_path, monkeypatch):
    torch.save(dict(meta=dict(config='1', iter=2)), tmp_path / 'a.pth')
    monkeypatch.setattr(
        safe_loading, 'get_local_path', lambda uri: contextlib.nullcontext(tmp_path / 'a.pth')
    )
    assert CheckpointLoader._get_checkpoint_loader('s3://a/b') is safe_loading.load_from_store
    assert CheckpointLoader.load_checkpoint('s3://a/b') == dict(meta=dict(iter=2))


@pytest.mark.parametrize('share', [0, 0.5])
def test_a_truncated_file_is_named(share, stock_checkpoint, tmp_path):
    content = stock_checkpoint.read_bytes()
    (tmp_path / 'a.pth').write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match=r'a\.pth: not a checkpoint, or a damaged one'):
        load_checkpoint(tmp_path / 'a.pth')


@pytest.mark.parametrize(
    'command',
    [
        ['test', 'bmn_small_anet12', 'a.pth', '--data-root'],
        ['train', 'bmn_small_anet12', '--resume', 'a.pth', '--data-root'],
        ['pseudo-label', 'a.pth', '--data-root'],
        ['predict', 'a.pth'],
    ],
    ids=lambda command: command[0],
)
def test_every_command_refuses(command, tiny_root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv('TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD', '1')  # the usual workaround
    torch.save(dict(state_dict=Marker(tmp_path / 'ran')), 'a.pth')
    assert main([*command, str(tiny_root)]) == 1
    assert 'a.pth: refused' in capsys.readouterr().err
    assert not (tmp_path / 'ran').exists()
