"""The child process that runs the engine for Blender, and the messages that the two exchange."""
