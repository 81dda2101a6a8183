name: diff2
version: "0.3.0"
usage: Say what helm upgrade will do, and whether it will work
description: Say what helm upgrade will do, and whether it will work
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/diff2
platformHooks:
  install:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/scripts/install"]
    - os: windows
      command: powershell
      args: [-NoProfile, -ExecutionPolicy, Bypass, -File, "${HELM_PLUGIN_DIR}/scripts/install.ps1"]
  update:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/scripts/install"]
    - os: windows
      command: powershell
      args: [-NoProfile, -ExecutionPolicy, Bypass, -File, "${HELM_PLUGIN_DIR}/scripts/install.ps1"]
