"""What only PyTorch has."""

from myscan.torch._reroute import reroute

__all__ = ["reroute"]
