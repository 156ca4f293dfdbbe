"""`nwdindex serve`: an index's commands over HTTP, and the page that asks them."""
