"""Runs graphs as Temporal workflows. It needs the package's `temporal` extra."""

from condor.temporal.activities import activities
from condor.temporal.handle import TemporalRun, start_run
from condor.temporal.limits import Limits
from condor.temporal.workflow import CondorWorkflow

__all__ = ["CondorWorkflow", "Limits", "TemporalRun", "activities", "start_run"]
