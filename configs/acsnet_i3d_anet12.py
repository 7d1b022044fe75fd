_base_ = [
    '_base_/models/acsnet_model.py',
    '_base_/datasets/anet12_i3d.py',
    '_base_/schedules/adam.py',
    '_base_/default_runtime.py',
]

model = dict(
    num_classes=100, streams=['rgb', 'flow'], in_channels=1024, ac_branch=dict(output_scale=0)
)
train_dataloader = dict(batch_size=16)
auto_scale_lr = dict(base_batch_size=16)
train_cfg = dict(max_iters=2400)
optim_wrapper = dict(
    optimizer=dict(lr=8e-4, weight_decay=5e-4),
    tuned_for=dict(lr=8e-4, max_lr=0.01),
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=0.05)}),
)
# Variant #4 shatters long actions (docs/results.md).
test_evaluator = dict(decoder=dict(type='ACSNetDecoder', variant=2))

# The paper's row (Table 2), which `acsnet reproduce` prints beside yours.
published = dict(
    dataset='ActivityNet 1.2',
    features='I3D',
    mAP=[(0.5, 40.1), (0.75, 26.1), (0.95, 6.8)],
    average=26.0,
)
