"""Files and the terminal: bytes to text, atomic writes, progress, and the rules that keep users' text safe."""
