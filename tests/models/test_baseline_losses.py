"""The losses of BaSNet, CoLA and DELU, against slow references that take one video at a time."""

from itertools import combinations

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from scipy import ndimage

from acsnet_mm import InputError
from acsnet_mm.apis import load_config
from acsnet_mm.datasets import ResampleSnippets

LABELS = [[0], [0, 2], [1, 2], [0, 2], [1]]


def forward(name, lengths, labels=LABELS, seed=0, **settings):
    """A narrow model with the published losses, a batch, and the model's outputs."""
    torch.manual_seed(seed)
    shape = dict(num_classes=20, in_channels=[4, 6], hidden_channels=12)
    model = MODELS.build({**load_config(f'{name}_i3d_thumos').model, **shape, **settings})
    videos = [torch.randn(length, 10) for length in lengths]
    model.standardizer.fit(torch.randn(50, 10))
    model.progress = 0.2
    batch = model.pack(videos, labels)
    return model, batch, model.compute(batch)


def by_video(outputs, batch, *names):
    return zip(batch.labels, *(batch.packing.split(outputs[name]) for name in names), strict=True)


def top_mean(logits, ratio):
    return logits.sort(dim=0, descending=True)[0][: max(len(logits) // ratio, 1)].mean(dim=0)


def with_background(labels, background):
    labels = torch.cat([labels, torch.tensor([background])])
    return labels / labels.sum()


def assert_same(losses, expected, model):
    """The values, and the gradients of their sum."""
    assert set(losses) == {f'loss_{name}' for name in expected}
    for name, value in expected.items():
        torch.testing.assert_close(losses[f'loss_{name}'], value, rtol=1e-4, atol=1e-6, msg=name)
    ours, theirs = (
        torch.autograd.grad(sum(each.values()), list(model.parameters()), retain_graph=True)
        for each in (losses, expected)
    )
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-4)


def means(terms):
    return {name: torch.stack([each[name] for each in terms]).mean() for name in terms[0]}


def test_basnet():
    model, batch, outputs = forward('basnet', [750] * 5, dropout=0)

    def classify(features):
        first, _, second, *_ = model.embedding
        hidden = F.leaky_relu(second(F.leaky_relu(first(features.T))))
        return top_mean(model.classifier(hidden.T), 8).softmax(dim=0)

    terms = []
    for labels, features in zip(batch.labels, batch.packing.split(batch.features), strict=True):
        weights = model.filter(features).sigmoid()
        base = F.binary_cross_entropy(classify(features), with_background(labels, 1))
        other = F.binary_cross_entropy(classify(weights * features), with_background(labels, 0))
        terms.append(dict(base=base, suppression=other, sparsity=1e-4 * weights.norm(p=1)))
    assert_same(model.apply_losses(outputs, batch), means(terms), model)


def cola_contrast(actionness, embedding, kept):
    def best(scores, ratio):
        order = np.argsort(-scores, kind='stable')
        return embedding[order[: max(len(scores) // ratio, 1)]]

    def nce(hard, easy, negatives):
        others = torch.cat([easy.mean(dim=0, keepdim=True), negatives])
        logits = F.cosine_similarity(hard.mean(dim=0, keepdim=True), others) / 0.07
        return F.cross_entropy(logits, torch.tensor(0))

    action = actionness > np.median(actionness)
    eroded, dilated = (
        {size: operation(action, np.ones(size)).astype(float) for size in (3, 6)}
        for operation in (ndimage.binary_erosion, ndimage.binary_dilation)
    )
    easy_action = best(actionness * kept, 5)
    easy_background = best((actionness.max() - actionness) * kept, 5)
    hard_action = best(actionness * (eroded[3] - eroded[6]), 20)
    hard_background = best(actionness * (dilated[6] - dilated[3]), 20)
    return nce(hard_action, easy_action, easy_background) + nce(
        hard_background, easy_background, easy_action
    )


@pytest.mark.parametrize('seed', range(3))
def test_cola(seed):
    model, batch, outputs = forward('cola', [200, 1, 41, 7, 120], seed=seed, dropout=0.1)
    torch.manual_seed(1)
    outputs['kept'] = torch.rand(369) >= 0.6
    terms = []
    for labels, cas, embedding, kept in by_video(
        outputs, batch, 'activations', 'embedding', 'kept'
    ):
        action = F.binary_cross_entropy(top_mean(cas, 5).softmax(dim=0), labels / labels.sum())
        contrast = cola_contrast(cas.sum(dim=1).detach().numpy(), embedding, kept.numpy())
        terms.append(dict(action=action, contrast=0.01 * contrast))
    torch.manual_seed(1)
    assert_same(model.apply_losses(outputs, batch), means(terms), model)


def delu_terms(labels, logits, suppressed, rgb, flow):
    length, attention = len(logits), (rgb + flow) / 2
    attended = attention.argsort(descending=True, stable=True)[: max(length // 9, 1)]
    alpha = suppressed[attended, :-1].mean(dim=0).clamp(-10, 10).exp() + 1
    weights = (1 - 20 / alpha.sum().item()) * labels.sum() * labels / alpha / (labels / alpha).sum()

    background = logits.softmax(dim=1)[:, -1]
    guide = sum((1 - each - background).abs() for each in (attention, rgb, flow)) / 3
    uncertainty = 20 / (suppressed.clamp(-10, 10).exp() + 1).sum(dim=1)
    theta = 2 * (torch.arange(length) + 0.5) / length - 1
    curve = 0.7 * torch.tanh(theta * (1 - 2 * 0.2)) + 1
    return dict(
        base=F.cross_entropy(top_mean(logits, 7), with_background(labels, 1)),
        suppression=F.cross_entropy(top_mean(suppressed, 7), with_background(labels, 0)),
        evidence=1.3 * (weights * (alpha.sum().log() - alpha.log())).sum(),
        guide=0.4 * guide.mean(),
        uncertainty_guide=0.4 * (curve[uncertainty.argsort(stable=True)] * guide).mean(),
        mutual=(F.mse_loss(rgb, flow.detach()) + F.mse_loss(flow, rgb.detach())) / 2,
        sparsity=0.8 * (attention.mean() + rgb.mean() + flow.mean()) / 3,
    )


def delu_co_activity(videos):
    def pooled(logits, embedding):
        weights = logits.softmax(dim=0)
        return weights @ embedding, (1 - weights) / (len(weights) - 1) @ embedding

    def distance(a, b):
        return 1 - a @ b / a.norm() / b.norm()

    hinges = []
    for first, second in combinations(videos, 2):
        for label in (first[0] * second[0]).nonzero()[:, 0]:
            (high, low), (high2, low2) = (pooled(x[1][:, label], x[2]) for x in (first, second))
            for far in distance(high, low2), distance(high2, low):
                hinges.append((distance(high, high2) - far + 0.5).relu())
    return torch.stack(hinges).mean()


@pytest.mark.parametrize('seed', range(3))
def test_delu(seed):
    lengths = [60, 2, 41, 7, 30]
    model, batch, outputs = forward('delu', lengths, seed=seed, attention_channels=5, dropout=0.1)
    terms, videos = [], []
    for labels, logits, attention, embedding in by_video(
        outputs, batch, 'logits', 'stream_attention', 'embedding'
    ):
        lowest = logits.amin(dim=1, keepdim=True)
        suppressed = attention.mean(dim=1, keepdim=True) * (logits - lowest) + lowest
        terms.append(delu_terms(labels, logits, suppressed, *attention.T))
        videos.append((labels, suppressed, embedding))
    expected = dict(means(terms), co_activity=delu_co_activity(videos))
    assert_same(model.apply_losses(outputs, batch), expected, model)


@pytest.mark.parametrize('name', ['basnet', 'cola', 'delu'])
@pytest.mark.parametrize('labels', [[[], [], []], [[0], [0], []]])
def test_short_videos_and_those_without_action_train_in_mixed_precision(name, labels):
    with torch.autocast('cpu', torch.bfloat16):
        model, batch, outputs = forward(name, [1, 9, 2], labels)
        losses = model.apply_losses(outputs, batch)
    assert {loss.dtype for loss in losses.values()} == {torch.float32}
    sum(losses.values()).backward()
    assert all(weights.grad.abs().max() < 1e3 for weights in model.parameters())


def test_a_video_without_action_is_background_where_there_is_such_a_class():
    for background_class in True, False:
        model, batch, outputs = forward('cola', [9], [[]], background_class=background_class)
        losses = model.apply_losses(outputs, batch)
        predicted = outputs['video_logits'][0].softmax(dim=0)
        expected = 0.0
        if background_class:
            expected = F.binary_cross_entropy(predicted, torch.eye(21)[20]).item() * 21 / 20
        assert losses['loss_action'].item() == pytest.approx(expected, rel=1e-4)
        assert losses['loss_contrast'] == 0


def test_delu_says_that_it_needs_two_streams():
    with pytest.raises(InputError, match=r'needs two streams.*model\.streams=rgb,flow'):
        forward('delu', [9], streams=None, in_channels=10)


@pytest.mark.parametrize('length', [1, 5, 16, 17, 100])
def test_resampling_draws_each_snippet_from_its_own_segment(length):
    def rows(seed):
        results = dict(streams=dict(rgb=torch.arange(length)[:, None]), seed=seed)
        return ResampleSnippets(16)(results)['streams']['rgb'][:, 0].tolist()

    assert rows(3) == rows(3)
    for segment, drawn in enumerate(zip(*map(rows, range(100)), strict=True)):
        first, last = int(segment * length / 16), min(int((segment + 1) * length / 16), length - 1)
        assert set(drawn) == ({segment} if length == 16 else set(range(first, last + 1)))
