# DELU with its published settings. docs/baselines.md lists what differs from its own code.
_base_ = ['_base_/datasets/thumos_i3d.py', '_base_/default_runtime.py']

model = dict(
    type='DELU',
    num_classes=20,
    in_channels=1024,
    streams=['rgb', 'flow'],
    hidden_channels=2048,
    attention_channels=512,
    dropout=0.7,
    attention_dropout=0.5,
    losses=dict(
        base=dict(type='SoftmaxLabelLoss', always_background=True, loss_weight=1.0),
        suppression=dict(
            type='SoftmaxLabelLoss', output='suppressed_video_logits', loss_weight=1.0
        ),
        evidence=dict(type='EvidenceLoss', ratio=9, loss_weight=1.3),
        guide=dict(type='BackgroundGuideLoss', loss_weight=0.4),
        uncertainty_guide=dict(type='BackgroundGuideLoss', amplitude=0.7, loss_weight=0.4),
        mutual=dict(type='MutualLearningLoss', loss_weight=1.0),
        co_activity=dict(type='CoActivityLoss', loss_weight=1.0),
        sparsity=dict(type='SparsityLoss', loss_weight=0.8),
    ),
)
train_dataloader = dict(
    batch_size=10,
    dataset=dict(
        pipeline=[dict(type='ResampleSnippets', num_segments=320), dict(type='PackSnippetInputs')]
    ),
)
train_cfg = dict(type='IterBasedTrainLoop', max_iters=5000)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='Adam', lr=5e-5, weight_decay=1e-3, fused=True)
)
auto_scale_lr = dict(enable=False, base_batch_size=10)
test_evaluator = dict(
    decoder=dict(
        type='MultiThresholdDecoder',
        class_threshold=0.2,
        curves='weighted_logits',
        curve_thresholds=[],
        actionness_thresholds=[0.1 + 0.8 * i / 9 for i in range(10)],
        upsample=1,
        class_weight=0.2,
        nms_sigma=0.3,
        nms_padding=1,
    )
)
