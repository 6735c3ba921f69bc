"""A saved Calibration, and how it changes a verdict. `judge/calibration/` is what fits one."""
