"""The one object that owns a visitor's work.

`state.Session` is plain data, and reading it changes nothing. `address` keeps it in step with the
page's URL, and `loading` prepares the tables and models that it names.
"""
