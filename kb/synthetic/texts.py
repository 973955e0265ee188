"""What people write: amounts, dates, times, phone numbers and sums, and some nonsense for an open mind."""

import re

import numpy as np

from kb.features.model import OTHER
from kb.features.names import SIGNS

FORMS = {
    "d": 22,
    "dd": 56,
    "dd|ddd|dddd|ddddd|dddddd|N|ddddddddd": 40,
    "N.dd|n.d|n.ddd|n.N|.dd|n,d|n,dd|n,ddd|n.ddd|n,ddd.dd|n.ddd,dd|n,ddd,ddd|n.ddd.ddd": 14,
    "n000|n00|n.000|n,000|$n,000|n0.000|n,000,000": 6,
    "N.-|n.ddd.-|N-|N=|N.|n.ddd=|N,-": 4,
    "-n|-n.dd|-N.d|-n,d|-.dd|+n|+n.d|-N": 5,
    "$n|$N|$n.dd|$n,ddd|$n,ddd.dd|n$|$n,ddd,ddd": 6,
    "n%|dd%|n.d%|#n|#N": 5,
    "n/n|d/d|dd/dd|d/dd/dd|dd/dd/dd|dd/d/dd|dd/dd/dddd|d/d/dd|d/dd|dd/d": 7,
    "dd.dd.dddd|d.d.dd|dd-dd-dd|dddd-dd-dd|n-n": 2,
    "d:dd|dd:dd|dd:dd:dd|n:n": 3,
    "ddd-dddd|ddd-ddd-dddd|(ddd)ddd-dddd|d-dddd|d-ddd-ddd-dddd|(ddd)|(n)|(N)|(n.dd)|(dd)|(ddd)|n)": 7,
    "n+n=n|n-n=n|n+n-n|n+n|=n|n-(n+n)|n=n": 3,
    "****|******|********|**": 3.5,
    "?|?|?|?|?|?|?|?|?|?|???|?????|??": 24,
}
"""How often each is written. `d` is a digit, `n` up to three, `N` up to six, and `*` a digit or a sign."""
_CHANCES = np.array(list(FORMS.values())) / sum(FORMS.values())
SEVERAL, CLOSED, LETTERED = 0.16, 0.05, 0.06
"""Shares of lines with several numbers, and of numbers that end in a sign and that hold some other mark."""


def random_text(random: np.random.Generator) -> str:
    count = int(random.integers(2, 5)) if random.random() < SEVERAL else 1
    return " ".join(_number(random)[: 14 if count == 1 else 7] for _ in range(count))


def _number(random: np.random.Generator) -> str:
    forms = list(FORMS)[random.choice(len(FORMS), p=_CHANCES)].split("|")
    # Round amounts, whose zeros are often small and joined.
    zeros = 0.5 * (random.random() < 0.2)

    def filled(slot: re.Match[str]) -> str:
        if slot[0] == "*" and random.random() < 0.35:
            return SIGNS[random.integers(len(SIGNS))]
        count = random.integers(1, {"n": 3, "N": 6}.get(slot[0], 1) + 1)
        return "".join("0" if random.random() < zeros else str(random.integers(10)) for _ in range(count))

    text = re.sub(r"[dnN*]", filled, forms[random.integers(len(forms))])
    if random.random() < CLOSED:
        text += "..,,:"[random.integers(5)]
    if random.random() < LETTERED:
        at = random.integers(len(text) + 1)
        text = text[:at] + OTHER + text[at:]
    return text if re.search(r"[\d?]", text) else text + str(random.integers(10))
