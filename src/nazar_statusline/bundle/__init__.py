"""Makes the render path's bytecode, which `boot` stores and loads. `docs/architecture.md` explains the whole."""
