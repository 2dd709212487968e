"""Bluesky, Mastodon and news feeds, read as they happen.

    addresses   which source an address names
    source      what each kind has to do: `jetstream`, `mastodon` and `polling`
    collector   runs them all on one thread, and connects again when one fails
    notebook    keeps each one's place in the state folder
    feed        hands their messages to the flow
    board       says how each is doing

This file imports none of them, so that a run on files loads no network library.
"""
