"""From declared experiments to runs, records and `results.csv`."""
