_base_ = ['acsnet_plus_i3d_anet12.py']

data_root = 'data/ActivityNet13'
model = dict(num_classes=200)
