train_cfg = dict(type='IterBasedTrainLoop', max_iters=500)
optim_wrapper = dict(
    type='OptimWrapper',
    # With 200 videos, only this much decay keeps a longer schedule from overfitting.
    optimizer=dict(type='Adam', lr=6e-4, weight_decay=0.08, fused=True),
    constructor='WidthAwareConstructor',  # scales those two for features of another width
    tuned_for=dict(channels=1024, lr=6e-4, max_lr=3e-3, weight_decay=0.08),
    # At the full rate, ACSNet's action attention can run to 1 everywhere and be locked there.
    paramwise_cfg=dict(custom_keys={'ac.latent': dict(lr_mult=0.2)}),
)
param_scheduler = [dict(type='CosineAnnealingLR', by_epoch=False)]
auto_scale_lr = dict(enable=False, base_batch_size=8)
