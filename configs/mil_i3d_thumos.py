_base_ = ['mil.py']

data_root = 'data/THUMOS14'
model = dict(num_classes=20, streams=['rgb', 'flow'], in_channels=1024)
train_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
test_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
