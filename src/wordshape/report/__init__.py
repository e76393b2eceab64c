"""Plots and pages. Each plot function draws on the axes given, or on new ones, and returns them."""

from wordshape.report.charts import plot_bars, plot_grid, plot_lines
from wordshape.report.evaluation import plot_confusions, plot_rejection, plot_speakers, write_evaluation
from wordshape.report.finds import write_finds_page
from wordshape.report.page import Claim, Section, Table, picture, write_page
from wordshape.report.spotting import plot_misses
from wordshape.report.structures import plot_distances, plot_events, plot_shapes, write_structure_plot

__all__ = [
    "Claim",
    "Section",
    "Table",
    "picture",
    "plot_bars",
    "plot_confusions",
    "plot_distances",
    "plot_events",
    "plot_grid",
    "plot_lines",
    "plot_misses",
    "plot_rejection",
    "plot_shapes",
    "plot_speakers",
    "write_evaluation",
    "write_finds_page",
    "write_page",
    "write_structure_plot",
]
