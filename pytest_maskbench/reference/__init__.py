"""The reference speaker model and its parts, for building on. They receive only what a user's system does."""

from pytest_maskbench.reference.features import mfcc
from pytest_maskbench.reference.gmm_ubm import GmmUbm, Ubm

__all__ = ["GmmUbm", "Ubm", "mfcc"]
