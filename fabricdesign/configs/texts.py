"""Turns a column of IPv4 addresses into text, without a Python step for each address."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import Ints, ip_text
from fabricdesign.model.texts import Texts, pick


def address_texts(addresses: Ints, suffix: str = "") -> Texts:
    """Spell each address, followed by `suffix`. 0 stands for no address, and gives an empty text."""
    # Each distinct /24 is spelled once, as "10.0.1.", and so is each last octet.
    blocks, block_of_address = np.unique(addresses >> 8, return_inverse=True)
    block_texts = [ip_text(block << 8).removesuffix("0") for block in blocks.tolist()]
    octet_texts = [f"{octet}{suffix}" for octet in range(256)]
    texts: Texts = pick(block_texts, block_of_address) + pick(octet_texts, addresses & 255)
    texts[addresses == 0] = ""
    return texts
