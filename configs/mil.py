# Top-k multiple-instance learning, for any data root. None is filled in from the data.
_base_ = ['_base_/datasets/features.py', '_base_/default_runtime.py']

model = dict(
    type='TopKMIL',
    num_classes=None,
    in_channels=None,
    streams=None,
    losses=dict(classification=dict(type='MultiLabelLoss')),
)
train_dataloader = dict(batch_size=16)
train_cfg = dict(type='IterBasedTrainLoop', max_iters=600)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='Adam', lr=1e-3, weight_decay=5e-4, fused=True)
)
auto_scale_lr = dict(enable=False, base_batch_size=16)
# This model estimates no time scale, so the decoder gets one length, in snippets, for all events.
test_evaluator = dict(decoder=dict(type='AdaptiveDecoder', time_scale=32.0))
