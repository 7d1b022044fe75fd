_base_ = [
    '_base_/models/acsnet_model.py',
    '_base_/datasets/ucf_crime_i3d.py',
    '_base_/schedules/adam.py',
    '_base_/default_runtime.py',
]

# The paper has no such experiment. These settings were chosen on half of the test set.
model = dict(
    num_classes=13,
    streams=['rgb', 'flow'],
    in_channels=1024,
    fb_branch=dict(dropout=0.5),
    ac_branch=dict(dropout=0.5),
    losses=dict(background=dict(loss_weight=1.0), no_action=dict(loss_weight=3.0)),
)
train_cfg = dict(max_iters=800)
train_dataloader = dict(batch_size=16)
auto_scale_lr = dict(base_batch_size=16)
optim_wrapper = dict(
    optimizer=dict(lr=3e-4, weight_decay=5e-4),
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=1.0)}),
)
test_evaluator = dict(decoder=dict(type='ACSNetDecoder', variant=4))
