"""How each program in the race is asked to run a workload."""
