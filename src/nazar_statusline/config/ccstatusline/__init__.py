"""Turn ccstatusline's settings into the nearest options of ours, and say what differs."""
