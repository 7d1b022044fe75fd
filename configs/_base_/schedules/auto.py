_base_ = ['adam.py']

# The number of steps follows the number of training videos, and the rate the features' width.
auto_schedule = dict(min_iters=1000, iters_per_video=0.5, lr_times_channels=0.8, max_lr=0.01)
train_cfg = dict(max_iters=None)
optim_wrapper = dict(optimizer=dict(lr=None, weight_decay=5e-4))
