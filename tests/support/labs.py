"""What a lab's tests need of the machine."""

import pytest

from fabricdesign.errors import InputError
from fabricdesign.lab.sandbox import require, sandbox


def needs_lab(programs):
    """Return the marks that skip a test unless the machine has these programs and lets us make namespaces."""
    try:
        require(programs)
        with sandbox():
            return []
    except InputError as error:
        return [pytest.mark.skip(reason=str(error))]
