_base_ = ['adam.py']

# For ACSNet+, which learns most in closed form, after the last step.
train_cfg = dict(max_iters=300)
optim_wrapper = dict(
    optimizer=dict(lr=8e-4, weight_decay=5e-4), tuned_for=dict(lr=8e-4, max_lr=4e-3)
)
