"""Runners for test suites written elsewhere, and Trefoil's current results on them."""
