_base_ = ['acsnet_i3d_anet12.py']

data_root = 'data/ActivityNet13'
model = dict(num_classes=200)
train_cfg = dict(max_iters=5000)
published = dict(
    dataset='ActivityNet 1.3', mAP=[(0.5, 36.3), (0.75, 24.2), (0.95, 5.8)], average=23.9
)
