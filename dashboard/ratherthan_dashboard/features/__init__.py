"""One folder for each page's parts. Each part gathers input, asks the session and draws."""
