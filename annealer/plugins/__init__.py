"""The contracts of the three kinds of plugin, and how plugins are found."""
