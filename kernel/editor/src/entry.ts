// The script that JupyterLab loads. It expects a module federation container under the extension's
// name: `init` hands over the shared packages, and `get` asks for the plugin.

import { loadHost, type SharedScope } from "./host";
import { createPlugin, NAME } from "./plugin";

declare global {
  interface Window {
    _JUPYTERLAB?: Record<string, unknown>;
  }
}

let shared: SharedScope;

(window._JUPYTERLAB ??= {})[NAME] = {
  init(scope: SharedScope): void {
    shared = scope;
  },
  async get() {
    const plugin = createPlugin(await loadHost(shared));
    return () => ({ __esModule: true, default: plugin });
  },
};
