# MMAction2's BMN, unmodified and at its published size, on the same data root as ACSNet. It is
# fully supervised: the training videos need segment times. For mAP beside AR@AN, add
#   --cfg-options test_evaluator.class_scores=<the work folder of ACSNet>
_base_ = ['_base_/datasets/anet12_i3d.py', '_base_/default_runtime.py']

# None is filled in: feat_dim from the data, and the data sets' temporal_dim from the model.
model = dict(
    type='BMN',
    feat_dim=None,
    temporal_dim=100,
    boundary_ratio=0.5,
    num_samples=32,
    num_samples_per_bin=3,
    soft_nms_alpha=0.4,
    soft_nms_low_threshold=0.0,  # upstream's 0.5 and 0.9 leave repeats, which cost mAP
    soft_nms_high_threshold=0.0,
    post_process_top_k=100,
)

train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        type='BoundaryDataset',
        temporal_dim=None,
        pipeline=[
            dict(type='GenerateLocalizationLabels'),
            dict(type='PackLocalizationInputs', keys=['gt_bbox'], meta_keys=[]),
        ],
    ),
)
test_dataloader = dict(
    dataset=dict(
        type='BoundaryDataset',
        temporal_dim=None,
        pipeline=[
            dict(
                type='PackLocalizationInputs',
                meta_keys=['video', 'video_name', 'duration_second', 'duration_frame'],
            )
        ],
    )
)

train_cfg = dict(type='IterBasedTrainLoop', max_iters=2500)  # upstream's nine epochs
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='Adam', lr=1e-3, weight_decay=1e-4),
    clip_grad=dict(max_norm=40),
)
param_scheduler = [dict(type='CosineAnnealingLR', by_epoch=False)]
auto_scale_lr = dict(enable=False, base_batch_size=16)
