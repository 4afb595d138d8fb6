"""The Dask graphs of the commands, which are also the Python API."""
