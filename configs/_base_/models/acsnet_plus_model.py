_base_ = ['acsnet_model.py']

# ACSNet+ (docs/acsnet-plus.md). Set an extra branch to None to switch it off.
model = dict(
    ac_branch=dict(padding='replicate'),  # zeros would show the model where a video's middle is
    extra_branches=dict(assignment=dict(type='AssignmentBranch')),
    losses=dict(no_action=dict(loss_weight=3.0)),
)
