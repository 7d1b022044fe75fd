# The paper's model; docs/method.md explains each departure from the printed equations.
# None is filled in from the data. `warmup` and `start` are shares of the schedule.
model = dict(
    type='ACSNet',
    num_classes=None,
    in_channels=None,
    streams=None,
    alpha=None,  # the share of RGB; None gives all streams the same
    fb_branch=dict(type='ForegroundBackgroundBranch', warmup=0.1),
    ac_branch=dict(type='ActionContextBranch', hidden_channels=32, kernel_size=3),
    losses=dict(
        foreground=dict(type='ForegroundLoss', loss_weight=1.0),
        background=dict(type='BackgroundLoss', loss_weight=0.1),
        action_context=dict(type='ActionContextLoss', loss_weight=1.0, start=1 / 3),
        guidance=dict(type='GuidanceLoss', loss_weight=1.0, start=1 / 3),
        consistency=dict(type='ForegroundConsistencyLoss', loss_weight=10.0, start=1 / 3),
        no_action=dict(type='NoActionLoss', loss_weight=1.0),
    ),
)
