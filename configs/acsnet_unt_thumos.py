_base_ = ['acsnet_i3d_thumos.py']

data_root = 'data/THUMOS14-UNT'
train_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=10)))
test_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=10)))
published = dict(
    features='UntrimmedNet',
    mAP=[(0.3, 40.3), (0.4, 33.8), (0.5, 26.7), (0.6, 16.8), (0.7, 9.2)],
    average=25.4,
)
