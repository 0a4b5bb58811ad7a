"""The gate: searches for an input on which a contender breaks a property, and shrinks it."""

from twinbench.verification.gate.search import properties_of, verify
from twinbench.verification.gate.terms import QUICK_EFFORT, Terms

__all__ = ["QUICK_EFFORT", "Terms", "properties_of", "verify"]
