"""The default preset's topics: stories, as docs/method.md gives them in equations.

The model is a set of `tables`, which `following` changes post by post, with the `likelihood` of
`profiles`, the `pool` and `regrouping`. `bursts` and `sources` say when a story is news. `tracker`
drives all this, `memory` keeps it bounded, and `lineage` turns it into a window's events.
"""
