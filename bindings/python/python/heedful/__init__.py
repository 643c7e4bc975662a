"""Finds a child's crying, screaming and shouting in recordings, and measures toddlers' voices.

Heedful is not a medical device, diagnoses nothing, and has not been validated on autistic children.
"""

from ._native import VERSION as __version__
from .cluster import scan
from .detection import CLASSES, Detection, Detector, Episode, Incident, detect
from .journal import Journal, read_journal
from .measures import features, summary, voice
from .provenance import methods
from .table import Table

__all__ = [
    "CLASSES",
    "Detection",
    "Detector",
    "Episode",
    "Incident",
    "Journal",
    "Table",
    "__version__",
    "detect",
    "features",
    "methods",
    "read_journal",
    "scan",
    "summary",
    "voice",
]
