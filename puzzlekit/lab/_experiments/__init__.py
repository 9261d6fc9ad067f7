"""Experiments: boards × strategies × seeds, run on workers, remembered run by run, and saved as tables."""
