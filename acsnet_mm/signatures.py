"""The parameters of a class or a function that a user may have written."""

import inspect
from annotationlib import Format
from collections.abc import Callable


def signature_of(function: Callable) -> inspect.Signature:
    """Its annotations stay text, since they may name what is imported for type checking only."""
    return inspect.signature(function, annotation_format=Format.STRING)
