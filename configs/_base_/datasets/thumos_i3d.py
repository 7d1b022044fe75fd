_base_ = ['features.py']

data_root = 'data/THUMOS14'
train_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
test_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
