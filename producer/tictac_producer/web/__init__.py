"""The HTTP service and the web page, on top of `Client`."""
