_base_ = ['adam.py']

# For a data set of any size: ACSNetRunner sets the number of steps by the training videos'.
train_cfg = dict(max_iters=None)
auto_schedule = dict(min_iters=1000, iters_per_video=0.5)
optim_wrapper = dict(
    optimizer=dict(lr=8e-4, weight_decay=5e-4), tuned_for=dict(lr=8e-4, max_lr=4e-3)
)
