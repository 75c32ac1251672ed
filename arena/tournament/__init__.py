"""From a config to a log: schedules, the referee, and local and cluster execution."""
