"""Where instances come from: suites, downloads, and the files and folders that a user names."""
