"""Recording a payload, and reading back sessions and accounts."""
