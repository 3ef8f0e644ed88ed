"""Reading requests: query strings, small bodies, forms and uploads."""
