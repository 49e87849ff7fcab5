"""A telephone line."""

from pytest_maskbench.dsp.channels import telephone
from pytest_maskbench.suites.conditions.step import channel

TELEPHONE = channel("telephone", telephone)
