train_cfg = dict(type='ResumableTrainLoop', max_iters=600)
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='Adam', lr=5e-4, weight_decay=5e-4, fused=True),
    # At the full rate, the action attention can run to 1 everywhere and be locked there.
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=0.2)}),
)
param_scheduler = [dict(type='CosineAnnealingLR', by_epoch=False)]
auto_scale_lr = dict(enable=False, base_batch_size=8)
