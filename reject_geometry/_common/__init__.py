"""What `rejectbounds` and `reject_geometry` both need. Nothing here is public."""

__version__ = "0.2.0"
