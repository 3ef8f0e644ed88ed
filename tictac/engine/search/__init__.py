"""The compiled searches. Sides are 0 and 1, and a cell is a sector counted from 0."""
