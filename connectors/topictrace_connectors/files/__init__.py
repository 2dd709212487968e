"""Files, standard input and Python objects, as posts in order.

`reading` takes each source through these steps:

    opening   a path becomes its files
    page      a file becomes pages of records, in `json_files`, `tables` or `objects`
    intake    the records become posts, by way of `formats`, and input of no use is refused
    sorting   the posts are put in order, on disk if need be
    backlog   the flow takes them a chunk at a time
"""

from topictrace_connectors.files.backlog import Backlog, BacklogSlice
from topictrace_connectors.files.page import Page
from topictrace_connectors.files.pipe import LinePipe
from topictrace_connectors.files.reading import Source, read_posts

__all__ = ["Backlog", "BacklogSlice", "LinePipe", "Page", "Source", "read_posts"]
