"""The one object that owns a visitor's work.

`state.Session` is one tab's hold on its browser's work: plain data, which reading never changes.
`store` keeps every browser's work, and `visit` finds the tab's. `address` keeps the session in step
with the page's URL, and `loading` prepares the tables and models that it names.
"""
