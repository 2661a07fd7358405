"""Reads Traditional Chinese signs in street photos."""

from tcc_keras.errors import InputError, ServerError
from tcc_keras.reading.classifier import Classifier
from tcc_keras.reading.reader import Reader
from tcc_keras.results import Character, Line, Result

__all__ = ["Character", "Classifier", "InputError", "Line", "Reader", "Result", "ServerError"]
