"""Where the runs of an experiment are done: in processes on this machine, or on a Dask cluster."""
