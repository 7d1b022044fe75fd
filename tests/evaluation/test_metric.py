import pytest
from mmaction.structures import ActionDataSample

from acsnet_mm import plugin  # noqa: F401
from acsnet_mm.errors import InputError
from acsnet_mm.evaluation.metric import LocalizationMetric

TRUTH = [dict(label='dive', segment=[0, 10]), dict(label='jump', segment=[20, 30])]


def score(predictions, names=('a1_x', 'b2_x'), **meta):
    meta = meta or dict(annotations=TRUTH)
    samples = [ActionDataSample(metainfo=dict(video_name=name, **meta)) for name in names]
    metric = LocalizationMetric(iou=[0.5])
    metric.process(dict(data_samples=samples), predictions)
    return metric.compute_metrics(metric.results)


def test_labelled_detections_get_map():
    found = dict(proposal_list=[dict(label='dive', segment=[1, 10], score=0.9)])
    assert score([found, dict(proposal_list=[])]) == {'average_mAP': 0.25, 'mAP@0.5': 0.25}


def test_unlabelled_proposals_get_recall():
    found = dict(proposal_list=[dict(segment=[0, 10], score=0.9)])
    assert score([found, dict(proposal_list=[])])['AR@100'] == 0.25


def test_what_cannot_be_scored_is_refused():
    with pytest.raises(InputError, match='1 results for a batch of 2'):
        score([dict(proposal_list=[])])
    with pytest.raises(InputError, match='TEM is an intermediate step'):
        score([('a', None), ('b', None)])
    with pytest.raises(InputError, match='meta_keys'):
        score([dict(proposal_list=[])] * 2, duration_second=3)
