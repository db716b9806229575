"""Run the `ratherthan` command with the odd examples added to the real ones."""

import ratherthan_datasets
from dashboard.odd_examples import ODD_EXAMPLES
from ratherthan_dashboard.cli import main

if __name__ == "__main__":
    ratherthan_datasets.EXAMPLES = {**ratherthan_datasets.EXAMPLES, **ODD_EXAMPLES}
    main()
