"""The memory guard's estimate beside the measured peak, on generated data."""

import sys
import threading
import time

import psutil

import egci  # noqa: F401
from common.data.generated import generate
from common.data.splits import split_for_use
from common.memory import require_memory as guard
from tests.benchmarks.timing import apart, arguments
from tests.helpers import trained

WIDE, TALL = (20_000, 30_000, 1_000_000), (100_000, 2000, 3_000_000)
CASES = {
    "egci-rating": ("egci", "rating", TALL, {}),
    "egci-topn": ("egci", "topn", WIDE, {}),
    "egci-paper": ("egci", "rating", (4000, 8000, 300_000), {"preset": "paper"}),
    "sfrrg": ("sfrrg", "rating", TALL, {}),
    "gc-mc": ("gc-mc", "rating", WIDE, {}),
    "ngcf": ("ngcf", "topn", WIDE, {}),
    "f-eae": ("f-eae", "rating", (10_000, 2000, 500_000), {}),
    "i-cfn": ("i-cfn", "rating", TALL, {}),
    "neumf": ("neumf", "topn", TALL, {}),
    "ease": ("ease", "topn", (10_000, 6000, 500_000), {"penalty": (100, 300)}),
}


def estimate_and_peak(name, task, size, settings):
    """Both in bytes, beyond what the process held once it had the data."""
    data, process = split_for_use(generate(*size), task, 0), psutil.Process()
    start, estimates, peaks = process.memory_info().rss, [0], [0]

    def note(size, *_):
        estimates.append(size + process.memory_info().rss - start)

    def watch():
        while True:
            peaks[0] = max(peaks[0], process.memory_info().rss - start)
            time.sleep(0.002)

    for module in list(sys.modules.values()):
        if vars(module).get("require_memory") is guard:
            module.require_memory = note
    threading.Thread(target=watch, daemon=True).start()
    brief = {} if "penalty" in settings else {"epochs": 1, "max_minutes": 0.1}
    trained(name, data, **brief | settings)
    return max(estimates), peaks[0]


def main(words=None):
    for case in arguments(__doc__, list(CASES), words).datasets:
        estimate, peak = apart(estimate_and_peak, *CASES[case])
        print(f"{case}: estimate {estimate / 1e9:.2f} GB, peak {peak / 1e9:.2f} GB")
