"""A run's records as the tables that people analyse: a row for each post, and one for each story.

The Python API returns them, and the CSV export writes them.
"""
