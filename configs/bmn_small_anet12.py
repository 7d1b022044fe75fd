# A BMN that trains on one CPU core in about a minute.
_base_ = ['bmn_anet12.py']

model = dict(temporal_dim=32, num_samples=8, hidden_dim_1d=32, hidden_dim_2d=16, hidden_dim_3d=32)
train_cfg = dict(max_iters=500)
optim_wrapper = dict(optimizer=dict(lr=5e-3))
