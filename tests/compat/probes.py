"""Experiments that run twice: in the tests with the plugin, and as a script without it.

Each of ``DEFECTS`` returns whether it sees its defect. Nothing here may import acsnet_mm.
"""

import importlib.util
import json
import os
import pkgutil
import shutil
import sys
import types
import warnings
from importlib import import_module
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from mmengine import Config
from mmengine.model import BaseModel
from mmengine.runner import CheckpointLoader, Runner
from mmengine.structures import InstanceData

NMS = dict(soft_nms_alpha=0.4, soft_nms_low_threshold=0.5, soft_nms_high_threshold=0.9)
MODELS = dict(
    BMN=dict(
        temporal_dim=12,
        boundary_ratio=0.5,
        num_samples=4,
        num_samples_per_bin=2,
        feat_dim=8,
        hidden_dim_1d=8,
        hidden_dim_2d=8,
        hidden_dim_3d=8,
        post_process_top_k=20,
        **NMS,
    ),
    TEM=dict(
        temporal_dim=12,
        boundary_ratio=0.1,
        tem_feat_dim=8,
        tem_hidden_dim=8,
        tem_match_threshold=0.5,
    ),
    PEM=dict(
        pem_feat_dim=4,
        pem_hidden_dim=8,
        pem_u_ratio_m=1,
        pem_u_ratio_l=2,
        pem_high_temporal_iou_threshold=0.6,
        pem_low_temporal_iou_threshold=0.2,
        post_process_top_k=20,
        **NMS,
    ),
    TCANet=dict(feat_dim=8, se_sample_num=4, action_sample_num=4, temporal_dim=12, lgte_num=1),
)


def build(name):
    from mmaction.registry import MODELS as REGISTRY

    torch.manual_seed(0)
    return REGISTRY.build(dict(type=name, **MODELS[name])).eval()


def batch(names, segments=((0.1, 0.5), (0.6, 0.9), (0.2, 0.4))):
    """Inputs and data samples that suit each of the four models."""
    from mmaction.structures import ActionDataSample

    inputs, samples = [], []
    for name in names:
        rng = torch.Generator().manual_seed(sum(name.encode()))
        truth = torch.tensor(segments)
        near = truth + 0.04 * torch.rand(3, 2, generator=rng)
        scores = torch.rand(3, 3, generator=rng)
        annotations = [dict(segment=segment, label='a') for segment in (20 * truth).tolist()]
        meta = dict(duration_second=20, duration_frame=480, annotations=annotations)
        sample = ActionDataSample(metainfo=dict(video_name=name, **meta))
        sample.proposals = InstanceData(proposals=torch.column_stack([near, scores[0]]))
        sample.gt_instances = InstanceData(
            gt_bbox=truth,
            bsp_feature=torch.rand(3, 4, generator=rng),
            reference_temporal_iou=torch.tensor([0.9, 0.4, 0.1]),
            tmin=near[:, 0],
            tmax=near[:, 1],
            tmin_score=scores[1],
            tmax_score=scores[2],
        )
        inputs.append(torch.randn(8, 12, generator=rng))
        samples.append(sample)
    return dict(inputs=inputs, data_samples=samples)


@torch.no_grad()
def predict(model, names):
    return build(model)(**batch(names), mode='predict')


def anet_metric(folder):
    from mmaction.evaluation import ANetMetric

    return ANetMetric('AR@AN', dump_config=dict(out=f'{folder}/results.json', output_format='json'))


def recall(folder, *ranks):
    """AR@AN as rank 0 computes it, when each rank has processed its list of videos."""
    metrics = [anet_metric(folder) for _ in ranks]
    for metric, names in zip(metrics, ranks, strict=True):
        for name in names:
            metric.process(batch([name]), predict('BMN', [name]))
    return metrics[0].compute_metrics([r for metric in metrics for r in metric.results])


def results(folder):
    """What the plugin must not change: losses, predictions for one video, and AR@AN."""
    found = {'AR@AN': recall(folder, ['v_a', 'v_b', 'v_c'])}
    for name in MODELS:
        losses = build(name)(**batch(['v_a', 'v_b']), mode='loss')
        found[f'{name} loss'] = {key: value.item() for key, value in losses.items()}
        if name != 'TCANet':
            found[f'{name} prediction'] = predict(name, ['v_a'])
    return json.loads(json.dumps(found, default=lambda array: array.tolist()))


class Toy(BaseModel):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(1, 1)

    def forward(self, inputs, mode):
        outputs = self.linear(torch.stack(inputs))
        error = (outputs - torch.rand(1).to(outputs)).square().mean()
        return dict(loss=error) if mode == 'loss' else [dict(error=error.item())]


def toy_runner(work_dir, steps=2, checkpoint=None, **options):
    """Stock MMEngine's runner, on a model whose loss is random."""
    torch.manual_seed(0)
    data = torch.utils.data.DataLoader(
        [dict(inputs=torch.ones(1))] * 4,
        collate_fn=lambda items: dict(inputs=[item['inputs'] for item in items]),
    )
    if 'val_evaluator' in options:
        options.update(val_dataloader=data, val_cfg={})
    hook = dict(type='CheckpointHook', by_epoch=False, interval=1, **checkpoint or {})
    with mock.patch.object(Runner, '_log_env'):  # it starts compilers
        return Runner(
            Toy(),
            str(work_dir),
            train_dataloader=data,
            train_cfg=dict(by_epoch=False, max_iters=steps, val_interval=1),
            optim_wrapper=dict(optimizer=dict(type='Adam', lr=0.1)),
            param_scheduler=dict(type='MultiStepLR', by_epoch=False, milestones=[3]),
            default_hooks=dict(checkpoint=hook),
            randomness=dict(seed=0),
            log_level='ERROR',
            default_scope='mmaction',
            **options,
        )


class Marker:
    """Creates a folder when it is unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.makedirs, (self.path,)


def fails(work, *errors):
    try:
        work()
    except errors:
        return True
    return False


def _inherits(folder, base):
    (folder / 'child.py').write_text(f'_base_ = {base!r}\n')
    with mock.patch.dict(sys.modules, pkg_resources=None):  # as with setuptools 82 and later
        return not fails(lambda: Config.fromfile(folder / 'child.py').model, Exception)


def mmaction_base_fails(folder):
    return not _inherits(folder, 'mmaction::_base_/models/bsn_tem.py')


def our_base_fails(folder):
    return not _inherits(folder, 'acsnet_mm::_base_/models/acsnet_model.py')


def own_checkpoint_fails(folder):
    toy_runner(folder).train()
    return fails(lambda: CheckpointLoader.load_checkpoint(str(folder / 'iter_2.pth')), Exception)


def download_runs_code(folder):
    torch.save(dict(state_dict=Marker(folder / 'ran')), folder / 'served.pth')

    def download(url, path, *args, **kwargs):
        shutil.copy(folder / 'served.pth', path)

    with (
        mock.patch.dict(os.environ, TORCH_HOME=str(folder)),
        mock.patch('torch.hub.download_url_to_file', download),
    ):
        fails(lambda: CheckpointLoader.load_checkpoint('http://127.0.0.1/a.pth'), ValueError)
    return (folder / 'ran').exists()


def resume_runs_code(folder):
    meta = dict(epoch=0, iter=1, config=f'made = open({str(folder / "ran")!r}, "w").close()')
    hub = dict(log_scalars={}, runtime_info={}, resumed_keys={})
    torch.save(dict(state_dict=Toy().state_dict(), meta=meta, message_hub=hub), folder / 'a.pth')
    toy_runner(folder).resume(str(folder / 'a.pth'))
    return (folder / 'ran').exists()


def tcanet_scores_are_zero(folder):
    return not any(each['score'] for each in predict('TCANet', ['v_a'])[0]['proposal_list'])


def bmn_loses_videos(folder):
    return len(predict('BMN', ['v_a', 'v_b'])) < 2


def pem_loses_videos(folder):
    return len(predict('PEM', ['v_a', 'v_b'])) < 2


def tcanet_loses_videos(folder):
    return len(predict('TCANet', ['v_a', 'v_b'])) < 2


def bmn_loss_is_nan(folder):
    model = build('BMN')
    model(**batch(['v_a'], [(0.5, 0.51)] * 3), mode='loss')['loss'].backward()
    return any(p.grad.isnan().any() for p in model.parameters() if p.requires_grad)


def recall_needs_trapz(folder):
    return fails(lambda: recall(folder, ['v_a']), AttributeError)


def two_ranks_differ(folder):
    return recall(folder, ['v_a'], ['v_b']) != recall(folder, ['v_a', 'v_b'])


def names_lose_letters(folder):
    recall(folder, ['a1_x', 'b2_x'])
    return list(json.loads((folder / 'results.json').read_text())['results']) != ['a1_x', 'b2_x']


DEFECTS = [
    mmaction_base_fails,
    our_base_fails,
    own_checkpoint_fails,
    download_runs_code,
    resume_runs_code,
    tcanet_scores_are_zero,
    bmn_loses_videos,
    pem_loses_videos,
    tcanet_loses_videos,
    bmn_loss_is_nan,
    recall_needs_trapz,
    two_ranks_differ,
    names_lose_letters,
]


def _import_stock_models():
    """Do the least that lets ``import mmaction.models`` work, and note what else goes wrong."""
    from mmaction.utils import dependency

    dependency.WITH_MULTIMODAL = False
    for name in 'drn', 'drn.drn':
        sys.modules[f'mmaction.models.localizers.{name}'] = types.SimpleNamespace(DRN=None)
    with warnings.catch_warnings(record=True) as caught:
        import_module('mmaction.models')
    seen = dict(warning=any('MultiScaleDeformableAttention' in str(w.message) for w in caught))
    with warnings.catch_warnings(record=True) as caught:
        import_module('mmengine.optim.optimizer.amp_optimizer_wrapper').GradScaler()
    seen['scaler'] = any('torch.cuda.amp.GradScaler' in str(w.message) for w in caught)
    if dependency.satisfy_requirement('transformers>=5'):
        with mock.patch('mmengine.Registry._register_module'):  # its placeholders hold the names
            seen['vindlu'] = fails(
                lambda: import_module('mmaction.models.multimodal.vindlu'), ImportError
            )
    return seen


def main(out):
    pkgutil.find_loader = importlib.util.find_spec  # or no runner could be built
    seen = _import_stock_models()
    for probe in DEFECTS:
        (out / probe.__name__).mkdir()
        np.trapz = np.trapezoid
        with mock.patch.dict(vars(np)):
            if probe is recall_needs_trapz:
                del np.trapz  # as NumPy has done
            seen[probe.__name__] = probe(out / probe.__name__)
    (out / 'stock.json').write_text(json.dumps(dict(seen=seen, results=results(out))))
    assert 'acsnet_mm' not in sys.modules


if __name__ == '__main__':
    main(Path(sys.argv[1]))
