import numpy as np
import pytest
import torch
from mmaction.registry import MODELS
from mmaction.structures import ActionDataSample

from acsnet_mm import InputError, plugin  # noqa: F401
from acsnet_mm.apis import load_config
from acsnet_mm.models import VideoLoss
from tests.models import literal

PAPER_LOSSES = load_config('acsnet').model.losses.to_dict()
WIDTHS = (6, 9)
LENGTHS = (40, 1, 2, 25, 13)
LABELS = ([0], [2], [], [1, 3], [])


def make(seed=0, **settings):
    """A model whose attentions cover (0, 1), and a batch with every kind of video."""
    torch.manual_seed(seed)
    settings = {'losses': PAPER_LOSSES, **settings}
    model = MODELS.build(dict(type='ACSNet', num_classes=4, in_channels=WIDTHS, **settings))
    model.standardizer.fit(torch.rand(15) + (torch.rand(15) + 0.5) * torch.randn(99, 15))
    for parameter in model.parameters():
        parameter.data.normal_(0, 0.2)
    for name, weight in model.named_parameters():
        if name.endswith('conv2.weight'):  # so that the components take both signs
            weight.data -= weight.data.mean(dim=1, keepdim=True)
    videos = [[torch.randn(length, width) for width in WIDTHS] for length in LENGTHS]
    samples = [ActionDataSample(gt_label=torch.tensor(x, dtype=torch.long)) for x in LABELS]
    return model, videos, samples


def in_double(model, videos):
    return model.double(), [[stream.double() for stream in video] for video in videos]


@pytest.mark.parametrize('name', PAPER_LOSSES)
@pytest.mark.parametrize(
    ('seed', 'alpha', 'branch'), [(0, 0.5, {}), (2, 0.3, dict(kernel_size=5, padding='replicate'))]
)
def test_each_loss_equals_its_equation_in_value_and_gradient(name, seed, alpha, branch):
    model, videos, samples = make(seed, alpha=alpha, ac_branch=branch)
    model, videos = in_double(model, videos)
    slow = [literal.video(model, *pair) for pair in zip(videos, LABELS, strict=True)]
    sizes = np.array([sets for _, _, sets in slow])
    assert sizes.any(axis=0).all() and not sizes.all(), 'each set is filled, and some are empty'

    weight = PAPER_LOSSES[name].get('loss_weight', 1)  # Eq. 27
    expected = weight * sum(losses[name] for _, losses, _ in slow) / len(slow)
    actual = model(videos, samples, mode='loss')[f'loss_{name}']
    torch.testing.assert_close(actual, expected, rtol=1e-5, atol=0)
    ours, theirs = (
        torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
        for loss in (actual, expected)
    )
    assert any(gradient.any() for gradient in theirs)
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-6)


def test_predictions_equal_the_equations():
    model, videos = in_double(*make(alpha=0.4)[:2])
    for video, sample in zip(videos, model(videos, mode='predict'), strict=True):
        scores, expected = sample.snippet_scores, literal.video(model, video, [])[0]
        for name, values in expected.items():
            actual = scores.video if name == 'video' else scores.extras[name]
            np.testing.assert_allclose(actual, values.detach(), atol=1e-6, err_msg=name)


def test_tensor_mode_lays_the_videos_end_to_end():
    model, videos, _ = make()
    actions = [sample.snippet_scores.extras['action'] for sample in model(videos, mode='predict')]
    np.testing.assert_allclose(model(videos)['action'].detach(), np.concatenate(actions))


def test_a_part_that_no_loss_reads_yet_gets_no_gradient_for_weight_decay_to_act_on():
    model, videos, samples = make()
    model.progress = 0.0
    model.parse_losses(model(videos, samples, mode='loss'))[0].backward()
    idle = {name for name, weight in model.named_parameters() if weight.grad is None}
    assert idle == {k for k, _ in model.named_parameters() if 'negative' in k or 'ac.class' in k}


def test_the_loss_never_reads_a_value_back_from_the_device():
    model, videos, samples = make()
    model.to('meta')  # a device without values, on which every such read raises
    total = model.parse_losses(model(videos, samples, mode='loss'))[0]
    total.backward()
    assert total.is_meta
    with pytest.raises(RuntimeError):
        total.item()


def test_a_config_can_swap_reweight_and_drop_losses():
    class MeanAction(VideoLoss):
        def per_video(self, outputs, batch):
            return batch.packing.mean(outputs['action'])

    changed = dict(guidance=dict(type=MeanAction), background=dict(type='BackgroundLoss'))
    model, videos, samples = make(losses={**PAPER_LOSSES, **changed, 'no_action': None})
    losses, before = (m(videos, samples, mode='loss') for m in (model, make()[0]))
    assert 'loss_no_action' not in losses
    torch.testing.assert_close(losses['loss_background'], 10 * before['loss_background'])
    means = [
        sample.snippet_scores.extras['action'].mean() for sample in model(videos, mode='predict')
    ]
    assert losses['loss_guidance'].item() == pytest.approx(np.mean(means), abs=1e-6)


def test_saturated_attention_keeps_the_loss_and_its_gradient_finite():
    model, videos, samples = make()
    model.standardizer.limit.fill_(1e9)
    videos = [[1e4 * stream for stream in video] for video in videos]
    total = model.parse_losses(model(videos, samples, mode='loss'))[0]
    total.backward()
    assert total.isfinite() and all(p.grad.isfinite().all() for p in model.parameters())


@pytest.mark.parametrize('shape', [(5, 14), (0, 15), (15,)])
def test_features_of_another_shape_are_refused(shape):
    with pytest.raises(InputError, match=r'6 rgb \+ 9 flow channels'):
        make()[0]([torch.zeros(shape)], mode='predict')


def test_during_its_warmup_the_attention_is_even_and_learns_nothing():
    model, videos, samples = make(fb_branch=dict(warmup=0.1))
    for model.progress, learns in ((0.05, False), (0.1, True)):
        assert (model(videos)['foreground'] != 0.5).any() == learns
        model.parse_losses(model(videos, samples, mode='loss'))[0].backward()
        assert (model.branches['fb'].attention[1].weight.grad is not None) == learns


def test_the_ac_branch_rests_only_while_no_loss_reads_it():
    model, videos, samples = make()
    for model.progress, count, runs in ((0.1, 2, False), (0.1, 3, True), (0.5, 2, True)):
        losses = model(videos[:count], samples[:count], mode='loss')  # the third has no label
        assert ('action_share' in losses) == runs
        model.zero_grad()
        model.parse_losses(losses)[0].backward()
        assert (model.branches['ac'].latent[0].positive.conv1.weight.grad is not None) == runs
