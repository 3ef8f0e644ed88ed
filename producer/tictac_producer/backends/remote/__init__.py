"""The backend that works through the HTTP service, the form of its calls, and the service's end of them."""
