import json

import numpy as np
import pytest
import torch

from acsnet_mm.datasets import BoundaryDataset
from acsnet_mm.datasets.boundary_dataset import average_in_bins


@pytest.mark.parametrize(('length', 'bins'), [(1, 4), (5, 12), (30, 7)])
def test_bins_are_the_means_of_a_finer_grid(length, bins):
    features = torch.rand(length, 3, generator=torch.Generator().manual_seed(0)).half()
    fine = features.float().repeat_interleave(bins, dim=0).view(bins, length, 3).mean(dim=1)
    torch.testing.assert_close(average_in_bins(features, np.linspace(0, length, bins + 1)), fine.T)


@pytest.mark.parametrize('duration', [{}, dict(duration=10.25)])
def test_features_and_segments_share_one_time_axis(duration, tmp_path):
    features = np.zeros((39, 6), np.float32)  # windows of 0.75 s, every 0.25 s
    features[7:19] = 1  # centred from 2 s to 5 s
    np.save(tmp_path / 'a.npy', features)
    video = dict(annotations=[dict(label='dive', segment=[2, 5])], **duration)
    grid = dict(fps=8, stride=2, window=6)
    (tmp_path / 'gt.json').write_text(json.dumps(dict(time_grid=grid, database=dict(a=video))))
    dataset = BoundaryDataset(data_root=tmp_path, temporal_dim=(41 if duration else 40) + 1)
    item = dataset[0]
    assert len(item['raw_feature']) == dataset.feat_dim == 8
    assert item['duration_second'] / dataset.temporal_dim == pytest.approx(0.25)
    assert np.flatnonzero(item['raw_feature'][0] > 0.01).tolist() == list(range(8, 20))
    assert item['annotations'] == video['annotations']
