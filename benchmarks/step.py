"""A training step on whole THUMOS14-length videos, against a padded model and the bare products."""

import argparse
import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from acsnet_mm.apis import load_config
from acsnet_mm.engine import ACSNetRunner
from acsnet_mm.models.losses.classification import extend_labels

from .common import Row, add_folder_argument, print_rows, simulated, spread, stopwatch

HIDDEN, KERNEL, STEPS, ROUNDS = 32, 3, 25, 9


class PaddedACSNet(nn.Module):
    """The same model as it is usually written: padded, with Conv1d and broadcast pooling."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.attention = nn.ModuleList(nn.Linear(width, 1) for _ in range(2))
        self.classifier = nn.ModuleList(nn.Linear(width, classes + 1) for _ in range(2))
        self.first = nn.ModuleList(nn.Conv1d(width, HIDDEN, KERNEL, padding=1) for _ in range(4))
        self.second = nn.ModuleList(nn.Conv1d(HIDDEN, 1, KERNEL, padding=1) for _ in range(4))
        self.extended = nn.Linear(2 * width, 2 * classes)
        self.mean, self.std = torch.zeros(width), torch.ones(width)

    def forward(self, videos: list[list[Tensor]], labels: Tensor) -> Tensor:
        def pad(parts: list[Tensor]) -> Tensor:
            return nn.utils.rnn.pad_sequence(parts, batch_first=True)

        def mean(values: Tensor, where: Tensor) -> Tensor:
            return (values * where).sum(1) / where.sum(1).clamp(min=1)

        def pool(weights: Tensor, where: Tensor, x: Tensor) -> Tensor:
            return (weights * where / where.sum(1, keepdim=True).clamp(min=1) * x).sum(1)

        mask = pad([torch.ones(len(rgb), 1, dtype=torch.bool) for rgb, _ in videos])
        xs = [pad([(video[s] - self.mean) / self.std for video in videos]) for s in range(2)]
        phis = [layer(x).sigmoid() for layer, x in zip(self.attention, xs, strict=True)]
        loss = labels.new_zeros(())
        for classify, phi, x in zip(self.classifier, phis, xs, strict=True):
            loss += F.cross_entropy(classify(pool(phi, mask, x)), F.pad(labels, (1, 0)))
            loss -= 0.1 * classify(pool(1 - phi, mask, x)).log_softmax(1)[:, 0].mean()
        latent = [
            second(first(xs[i // 2].mT).relu() * mask.mT).mT
            for i, (first, second) in enumerate(zip(self.first, self.second, strict=True))
        ]
        rgb, flow = (torch.stack([p + n, p, n - p]).sigmoid() for p, n in (latent[:2], latent[2:]))
        fused, phi, both = (rgb + flow) / 2, (phis[0] + phis[1]).detach() / 2, torch.cat(xs, dim=2)
        for attention, target in zip(fused, extend_labels(labels).unbind(1), strict=True):
            loss += F.cross_entropy(
                self.extended(pool(attention, mask & (phi > 0.5), both)), target
            )
        action, neither = (rgb[1] > 0.7) & (flow[1] > 0.7), (rgb[1] < 0.3) & (flow[1] < 0.3)
        context = (rgb[1] > 0.7) & (flow[1] < 0.3)
        for p, yes, no in ((fused[1], action, neither), (fused[2], context, action | neither)):
            loss -= (mean(p.log(), yes & mask) + mean((1 - p).log(), no & mask)).mean()
        gaussian = (-0.5 * torch.arange(-3.0, 4) ** 2).softmax(0)[None, None]
        smoothed = F.conv1d(phi.mT, gaussian, padding=3).mT
        return loss + 10 * mean((fused[0] - smoothed).square(), mask).mean()


def measure(folder: Path) -> list[Row]:
    whole = {'train_dataloader.dataset.pipeline.0.max_snippets': 10**6, 'log_level': 'ERROR'}
    cfg = load_config('acsnet_i3d_thumos', simulated(folder, 'thumos'), folder / 'step', whole)
    runner = ACSNetRunner.from_cfg(cfg)
    model, loader = runner.model, runner.train_dataloader
    model.fit(loader.dataset)
    wrapper = runner.build_optim_wrapper(runner.optim_wrapper)
    padded = PaddedACSNet(20, 1024)
    optimizer = torch.optim.Adam(padded.parameters(), 1e-4, fused=True)

    def padded_step(batch: dict) -> None:
        labels = [
            F.one_hot(sample.gt_label, 20).float().mean(0) for sample in batch['data_samples']
        ]
        optimizer.zero_grad()
        padded(batch['inputs'], torch.stack(labels)).backward()
        optimizer.step()

    sizes = [sum(len(v[0]) for v in batch['inputs']) for batch in itertools.islice(loader, STEPS)]
    features, weight = torch.randn(2, max(sizes), 1024), torch.randn(2 * KERNEL * HIDDEN, 1024)
    product, gradient = torch.empty(max(sizes), len(weight)), torch.empty_like(weight)

    def products() -> None:
        for size, stream in itertools.product(sizes, features):
            torch.mm(stream[:size], weight.T, out=product[:size])
            torch.mm(product[:size].T, stream[:size], out=gradient)

    def steps(step: Callable[[dict], object]) -> Callable[[], None]:
        def run() -> None:
            for batch in itertools.islice(loader, STEPS):  # the same batches each time
                step(batch)

        return run

    # The machine's speed drifts, so each ratio is taken between neighbouring times.
    work = products, steps(lambda batch: model.train_step(batch, wrapper)), steps(padded_step)
    work[1]()  # the first steps allocate
    floor, ours, slow = np.array([[stopwatch(w, 1) for w in work] for _ in range(ROUNDS)]).T
    return [
        (
            f'step on 8 whole videos ({sum(sizes) // STEPS:,} snippets), ms',
            spread(1000 * ours / STEPS),
            '',
        ),
        ('the padded Conv1d model, over ours', spread(slow / ours), 'at least 10'),
        ("ours, over its first layer's products", spread(ours / floor), 'at most 2'),
    ]


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_argument(parser)
    print_rows(measure(parser.parse_args().folder))
