"""The document of each public result, and the report that draws one as an HTML page."""

# For results whose module starts so, the module here that has their documents. The first match is
# loaded, since showing a certificate in a service must not load what a study or an audit needs.
DOCUMENTED_IN = {
    "_certify.certificate": "certificate",
    "_certify": "parts",
    "_claims": "parts",
    "_core": "parts",
    "_models.study": "study",
    "_models": "models",
    "_planning": "plan",
    "_rejectors": "rejectors",
    "_simulation": "simulation",
    "_streams": "streams",
    "_vc": "published",
}
