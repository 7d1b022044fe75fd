"""The parts of ACSNet+'s ``AssignmentBranch``; docs/acsnet-plus.md explains how they work."""
