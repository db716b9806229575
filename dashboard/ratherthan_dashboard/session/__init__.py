"""The one object that owns a visitor's work, and its link to the page's address."""
