train_cfg = dict(type='ResumableTrainLoop', max_iters=500)
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='GroupedAdam', lr=None, weight_decay=None, fused=True),
    # At the full rate, the action attention can run to 1 everywhere and be locked there.
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=0.2)}),
)
param_scheduler = [dict(type='CosineAnnealingLR', by_epoch=False)]
auto_scale_lr = dict(enable=False, base_batch_size=8)

# What is None above follows the features' width: at 1,024 channels, lr 6e-4 and decay 0.08.
# With 200 videos, only that much decay keeps a longer schedule from overfitting.
auto_schedule = dict(lr_times_channels=0.6144, max_lr=3e-3, decay_per_channel=0.08 / 1024)
