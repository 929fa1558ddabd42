"""/settings: what it can change, how a change is made, and its menus. Imported on first use."""
