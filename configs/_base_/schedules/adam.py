train_cfg = dict(type='ResumableTrainLoop', max_iters=400)
optim_wrapper = dict(
    type='OptimWrapper',
    # With 200 videos, only this much decay keeps a longer schedule from overfitting.
    optimizer=dict(type='Adam', lr=6e-4, weight_decay=0.08, fused=True),
    # At the full rate, the action attention can run to 1 everywhere and be locked there.
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=0.2)}),
)
param_scheduler = [dict(type='CosineAnnealingLR', by_epoch=False)]
auto_scale_lr = dict(enable=False, base_batch_size=8)
