"""Other libraries' models, on our rows and behind our scoring interface."""

import warnings

warnings.filterwarnings("ignore", module="recbole|myfm")
