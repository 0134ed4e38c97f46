"""Loading, checking, editing and importing the options."""
