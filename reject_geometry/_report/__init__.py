"""The document of each public result."""

# For results whose module starts so, the module here that has their documents. The first match is
# loaded, since showing a model in a service must not load what the checks and experiments need.
DOCUMENTED_IN = {"_verify": "checks", "_experiments": "experiments", "": "rows"}
