"""The Dask graphs, one module for each job."""
