"""What listening studies found of the metrics."""
