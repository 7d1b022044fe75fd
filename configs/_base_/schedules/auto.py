_base_ = ['adam.py']

# For a data set of any size: the number of steps follows the number of training videos.
train_cfg = dict(max_iters=None)
auto_schedule = dict(min_iters=1000, iters_per_video=0.5, lr_times_channels=0.8, max_lr=4e-3)
optim_wrapper = dict(optimizer=dict(weight_decay=5e-4))
