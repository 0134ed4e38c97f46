"""The Python side of the plugin, which has every rule. The modules in `plugin/hooks` only forward and draw."""
