# CoLA with its published settings. docs/baselines.md lists what differs from its own code.
_base_ = ['_base_/datasets/thumos_i3d.py', '_base_/default_runtime.py']

model = dict(
    type='CoLA',
    num_classes=20,
    in_channels=1024,
    streams=['rgb', 'flow'],
    hidden_channels=2048,
    dropout=0.7,
    # As published, the first loss is a mean over the 20 classes.
    losses=dict(
        action=dict(type='SoftmaxLabelLoss', binary=True, loss_weight=1 / 20),
        contrast=dict(type='SnippetContrastLoss', loss_weight=0.01),
    ),
)
train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        pipeline=[dict(type='ResampleSnippets', num_segments=750), dict(type='PackSnippetInputs')]
    ),
)
train_cfg = dict(type='IterBasedTrainLoop', max_iters=6000)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='Adam', lr=1e-4, weight_decay=5e-4, fused=True)
)
auto_scale_lr = dict(enable=False, base_batch_size=16)
test_evaluator = dict(
    decoder=dict(
        type='MultiThresholdDecoder',
        class_threshold=0.2,
        curve_thresholds=[i / 40 for i in range(10)],
        actionness_thresholds=[i / 40 for i in range(4, 37)],
        class_weight=0.2,
        nms_threshold=0.6,
        nms_padding=25 / 16,  # one second
    )
)
