"""Speed and strength, by subject. From the checkout's root: python -m benchmarks.referee.rpsls"""

import sys
from pathlib import Path

# The simulated fields and hand-ins are shared with the tests.
sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
