_base_ = ['features.py']

data_root = 'data/THUMOS14'
time_grid = dict(fps=25, stride=16)
