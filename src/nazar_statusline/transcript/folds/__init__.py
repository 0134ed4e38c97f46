"""From events to figures. No I/O."""
