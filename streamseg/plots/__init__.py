"""Figures, and the HTML report."""

from streamseg.plots.curves import plot_curves
from streamseg.plots.figures import save_figure
from streamseg.plots.report import write_report

__all__ = ["plot_curves", "save_figure", "write_report"]
