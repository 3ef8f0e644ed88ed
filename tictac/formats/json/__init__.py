"""JSON and JSON Lines, as strict or as loose as people write them."""
