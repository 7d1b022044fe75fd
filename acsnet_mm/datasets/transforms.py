"""The pipeline steps between a data set and the model."""

from collections.abc import Sequence

import numpy as np
import torch
from mmaction.registry import TRANSFORMS
from mmaction.structures import ActionDataSample
from mmcv.transforms import BaseTransform
from mmengine.registry import FUNCTIONS


def _length(results: dict) -> int:
    return len(next(iter(results['streams'].values())))


def _generator(results: dict) -> np.random.Generator:
    seed = np.random.randint(2**31) if results['seed'] is None else results['seed']
    return np.random.default_rng(seed)


def _keep_rows(results: dict, indices: np.ndarray) -> dict:
    rows = torch.from_numpy(indices)
    if results.get('known') is not None:
        results['known'] = results['known'][rows]
    rows = rows.to(next(iter(results['streams'].values())).device, non_blocking=True)
    results['streams'] = {k: x.index_select(0, rows) for k, x in results['streams'].items()}
    return results


@TRANSFORMS.register_module()
class SampleSnippets(BaseTransform):
    """Keep at most ``max_snippets`` of a video's snippets, drawn at random and left in order."""

    def __init__(self, max_snippets: int = 96) -> None:
        self.max_snippets = max_snippets

    def choose(self, length: int, rng: np.random.Generator) -> np.ndarray:
        """The sorted rows to keep of a video that has too many."""
        return np.sort(rng.choice(length, self.max_snippets, replace=False))

    def transform(self, results: dict) -> dict:
        if _length(results) <= self.max_snippets:
            return results
        return _keep_rows(results, self.choose(_length(results), _generator(results)))


@TRANSFORMS.register_module()
class ResampleSnippets(BaseTransform):
    """Stretch or shrink a video to ``num_segments`` snippets, as BaSNet, CoLA and DELU do.

    The video is cut into equal segments. Each gives one snippet, drawn at random from the one at
    its start to the one at its end.
    """

    def __init__(self, num_segments: int = 750) -> None:
        self.num_segments = num_segments

    def transform(self, results: dict) -> dict:
        length = _length(results)
        if length == self.num_segments:
            return results
        edges = (np.arange(self.num_segments + 1) * length // self.num_segments).clip(0, length - 1)
        rows = _generator(results).integers(edges[:-1], edges[1:], endpoint=True)
        return _keep_rows(results, rows)


@TRANSFORMS.register_module()
class PackSnippetInputs(BaseTransform):
    """Form the model's ``inputs`` and ``data_samples``.

    Args:
        meta_keys: What else the data sample carries. A metric needs ``video`` and ``time_grid``;
            training needs nothing, and so cannot depend on a name.
    """

    def __init__(self, meta_keys: Sequence[str] = ()) -> None:
        self.meta_keys = meta_keys

    def transform(self, results: dict) -> dict:
        sample = ActionDataSample()
        sample.gt_label = torch.tensor(results['labels'], dtype=torch.long)
        if results.get('known') is not None:
            sample.known, sample.labels_known = results['known'], results['labels_known']
        for key in self.meta_keys:
            sample.set_field(results[key], key, field_type='metainfo')
        return dict(inputs=results['streams'], data_samples=sample)


@FUNCTIONS.register_module()
def collate_videos(items: Sequence[dict]) -> dict[str, list]:
    """List the videos of a batch as they are: unpadded, each with its streams together."""
    return {key: [item[key] for item in items] for key in items[0]}
