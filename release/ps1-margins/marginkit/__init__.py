"""What every hand-out carries: data, pictures and the visible checks. It holds no solution."""

import sys

from . import own_labels
from .checks import check, summary, validating

__all__ = ["check", "summary"]

own_labels.prepare_for_each_cell()

# Validate fails a test cell that writes anything to stderr, even a warning. The grader does not.
if validating():
    sys.stderr = sys.stdout
