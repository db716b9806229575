"""`python -m ratherthan_dashboard` is the `ratherthan` command."""

from ratherthan_dashboard.cli import main

if __name__ == "__main__":
    main()
