# BaSNet with its published settings. docs/baselines.md lists what differs from its own code.
_base_ = ['_base_/datasets/thumos_i3d.py', '_base_/default_runtime.py']

model = dict(
    type='BaSNet',
    num_classes=20,
    in_channels=1024,
    streams=['rgb', 'flow'],
    hidden_channels=2048,
    filter_channels=512,
    dropout=0.7,
    # As published: a mean over 21 classes, and 1e-4 of the attention's sum over 750 segments.
    losses=dict(
        base=dict(type='SoftmaxLabelLoss', binary=True, always_background=True, loss_weight=1 / 21),
        suppression=dict(
            type='SoftmaxLabelLoss',
            output='suppressed_video_logits',
            binary=True,
            loss_weight=1 / 21,
        ),
        sparsity=dict(type='SparsityLoss', loss_weight=0.075),
    ),
)
train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        pipeline=[dict(type='ResampleSnippets', num_segments=750), dict(type='PackSnippetInputs')]
    ),
)
train_cfg = dict(type='IterBasedTrainLoop', max_iters=1500)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='Adam', lr=1e-4, weight_decay=5e-4, fused=True)
)
auto_scale_lr = dict(enable=False, base_batch_size=16)
test_evaluator = dict(
    decoder=dict(
        type='MultiThresholdDecoder',
        class_threshold=0.25,
        curve_thresholds=[i / 40 for i in range(10)],
        nms_threshold=0.7,
        nms_padding=25 / 16,  # one second
    )
)
