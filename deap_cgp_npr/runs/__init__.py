"""The run loop and the run folder that the commands share."""
