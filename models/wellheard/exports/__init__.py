"""Reports in other programs' formats: tidy tables for statistics, and TextGrids for Praat."""

from wellheard.exports.tables import TABLES

__all__ = ["TABLES"]
