// @ts-check
/**
 * How to start the launcher. `nazar-statusline plugin` writes this file anew for its own copy of the plugin,
 * and then says which folder it is installed in.
 * @type {string[]}
 */
export const LAUNCHER = ["/bin/sh", "-c", '. "${NAZAR_HOME:-$HOME/.nazar}/bin/nazar-statusline-plugin"'];

export const INSTALLED_IN = "";
