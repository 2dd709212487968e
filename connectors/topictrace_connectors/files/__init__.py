"""Files, standard input and Python objects, as posts in order.

`reading` takes each source through these steps:

    opening   a path becomes text
    framing   the text becomes pages of records
    parsing   the records become posts, by way of `formats`
    intake    each is counted, and input that is of no use is refused
    sorting   the posts are put in order, on disk if need be
    backlog   the flow takes them a chunk at a time
"""

from topictrace_connectors.files.backlog import Backlog, Chunk
from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.files.pipe import LinePipe
from topictrace_connectors.files.reading import Source, read_posts

__all__ = ["Backlog", "Chunk", "LinePipe", "Page", "Source", "read_posts"]
