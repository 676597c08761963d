"""Hopfield's network, on signs, on bit planes and on phases."""

from lattice_am.memories.hopfield.memory import HopfieldMemory, HopfieldTrace

__all__ = ["HopfieldMemory", "HopfieldTrace"]
