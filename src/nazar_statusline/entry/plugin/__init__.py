"""The Python side of the plugin, which has every rule. `plugin/hooks/register.js` only forwards and draws."""
