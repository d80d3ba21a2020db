"""Generated from proto/condor/v1 by script/generate-clients."""
