"""R Markdown to one self-contained HTML page."""

from rlite.frontends.report.page import write_report

__all__ = ["write_report"]
