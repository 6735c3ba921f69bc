"""Measuring a judge: against labels, and with probes that need none."""
