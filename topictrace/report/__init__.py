"""The report: one page for a finished or a live run, a figure for papers, and CSV tables.

Records go into a bounded digest (digest.py), which is ranked and laid out as a view (view.py),
which the page (page.py, assets/) or the figure (figure.py) draws. A running run keeps its digest in
the state folder (history.py), and serves the page (live.py).
"""

from topictrace.report.builder import ReportBuilder, write_report
from topictrace.report.export import export_csv
from topictrace.report.figure import write_figure

__all__ = ["ReportBuilder", "export_csv", "write_figure", "write_report"]
